"""Made-up sites whose field names and words are not English."""

from tests.benchmarks.drift.generated import FRAME, amount, words
from tests.benchmarks.drift.site import Item, Site, cents


def _lodgings(size, chance):
    markup = (
        '<li id="@@key@@"><h3>@@name@@</h3><address>@@group@@</address><p>@@text@@</p>'
        "<mark>@@badge@@</mark><b>@@price@@</b><i>@@stock@@</i><u>@@rating@@</u></li>"
    )
    return [
        Item(
            markup,
            {
                "id": n,
                "key": f"ob-{81000 + 3 * n}",
                "name": words(
                    chance,
                    "Willa,Pensjonat,Apartament,Hotel,Domek,Zajazd,Gościniec",
                    "Pod Różą,Złoty Róg,Świt,Na Wzgórzu,Bursztyn,U Józefa,Leśna Cisza,Panorama",
                ),
                "group": words(
                    chance, "Kraków,Gdańsk,Zakopane,Łódź,Sopot,Wisła,Toruń,Ełk,Hel,Poznań,Karpacz"
                ),
                "text": f"{chance.randrange(1, 40) * 50} m od centrum. "
                + words(
                    chance,
                    "Pokój dwuosobowy,Studio z aneksem,Pokój rodzinny,Cały dom",
                    "z balkonem.,z widokiem na ogród.,ze śniadaniem.,z parkingiem.",
                ),
                "badge": words(chance, "Polecamy,Nowość,Hit") if chance.random() < 0.2 else None,
                "price": cents(round(amount(chance, 280, 0.45))),
                "stock": chance.randrange(9),
                "rating": chance.randrange(32, 51) / 10,
            },
        )
        for n in range(size)
    ]


LODGINGS = Site(
    "lodgings",
    """
      rows: li
      key: obiekt
      locale: pl_PL
      fields:
        obiekt: "::attr(id)"
        nazwa: h3
        miasto: address
        opis: p
        znacznik: mark
        za_noc: {css: b, as: money}
        pokoje: i
        ocena: {css: u, as: number}
    """,
    _lodgings,
    frozenset({"key", "name", "group", "text", "badge", "price", "stock", "rating"}),
    per_page=15,
    frame=FRAME.format("<ul>@@cards@@</ul>"),
    money=lambda price: f"{price:.2f} zł".replace(".", ","),
    stock=lambda n: f"Wolne pokoje: {n}" if n else "Brak miejsc",
    drift="{sparse: [znacznik]}",
    formats={"rating": lambda stars: f"{stars}".replace(".", ",")},
)


def _wines(size, chance):
    markup = (
        "<h1>@@name@@</h1><dl><dt>Referencia<dd>@@key@@<dt>Origen<dd>@@group@@"
        "<dt>Añada<dd>@@year@@<dt>Litros<dd>@@weight@@<dt>Botellas<dd>@@stock@@</dl>"
        "<strong>@@price@@</strong><blockquote>@@text@@</blockquote>"
    )
    return [
        Item(
            markup,
            {
                "id": n,
                "key": f"{chance.choice('TBR')}V{n:04}/{chance.randrange(10, 99)}",
                "name": words(
                    chance,
                    "Viña,Pago,Señorío,Marqués,Finca,Dominio",
                    "del Águila,de Peñalba,Albarín,la Ermita,de Otazú,los Olmos,del Río,Montaña",
                    "Crianza,Reserva,Gran Reserva,Joven,Roble,Selección",
                ),
                "group": words(chance, "Rioja,Rías Baixas,Priorat,Toro,Penedès,Bierzo,Cariñena"),
                "year": chance.randrange(2009, 2025),
                "text": words(
                    chance,
                    "Color rubí.,Rojo picota.,Amarillo pálido.,Granate con ribete teja.",
                    "Aromas de cereza,Notas de cuero,Fondo de cítricos,Recuerdos de café",
                    "y vainilla.,y pimienta.,y monte bajo.,y flor de azahar.",
                    "Ideal con asados.,Servir a 16 °C.,Para guardar.,Acompaña al marisco.",
                ),
                "weight": cents(chance.choice((0.75,) * 8 + (0.5, 1.5))),
                "price": amount(chance, 16, 0.8),
                "stock": chance.randrange(120),
            },
        )
        for n in range(size)
    ]


WINES = Site(
    "wines",
    """
      key: referencia
      locale: es_ES
      fields:
        referencia: {label: Referencia}
        vino: h1
        origen: {label: Origen}
        cosecha: {label: Añada, as: integer}
        litros: {label: Litros, as: number}
        botellas: {label: Botellas, as: integer}
        pvp: {css: strong, as: money}
        cata: blockquote
    """,
    _wines,
    frozenset({"key", "name", "group", "text", "weight", "price", "stock"}),
    frame=FRAME.replace("<h1>Catalogue</h1>", "").format("@@cards@@"),
    most=150,
    money=lambda price: f"{price:.2f} €".replace(".", ","),
    stock=str,
    formats={"weight": lambda litres: f"{litres}".replace(".", ",")},
)
