"""Made-up sites that no rule was tuned on. Whoever studies their errors must write new ones."""

from datetime import timedelta

from tests.benchmarks.drift.generated import FRAME, amount, words
from tests.benchmarks.drift.site import FIRST_DAY, Item, Site, cents


def _comma(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


def _shows(size, chance):
    markup = (
        '<div class="evento"><a href="/e/@@key@@">@@name@@</a><span class="casa">@@group@@</span>'
        '<time>@@night@@</time><span class="idade">@@age@@</span><del>@@was@@</del>'
        '<span class="valor">@@price@@</span><span class="lugares">@@stock@@</span>'
        '<span class="selo">@@badge@@</span></div>'
    )
    return [
        Item(
            markup,
            {
                "id": n,
                "key": f"{2_310_000 + 11 * n}",
                "name": words(
                    chance,
                    "Ana,João,Céu,Tião,Marília,Zé,Lúcia,Caetano,Bebel,Otávio,Inês,Raí",
                    "Brandão,Araújo,do Sertão,Gonçalves,Paixão,da Viola,Nóbrega,Simões,Falcão",
                    "– Acústico,– Turnê de Verão,e Orquestra,– Ao Vivo,convida,– 20 Anos",
                ),
                "group": words(
                    chance,
                    "Teatro,Arena,Espaço,Auditório",
                    "São Pedro,Ipê,Beira-Mar,das Nações,Guaíra,Pampulha",
                ),
                "night": f"{FIRST_DAY + timedelta(chance.randrange(30, 200)):%d/%m/%Y}",
                "age": chance.choice(("Livre", "Livre", "14 anos", "16 anos", "18 anos")),
                "price": cents(5 * round(amount(chance, 110, 0.6) / 5) + 5),
                "was": None,
                "stock": chance.randrange(45),
                "badge": words(chance, "Estreia,Sessão extra") if chance.random() < 0.12 else None,
            },
        )
        for n in range(size)
    ]


def _seats(left):
    if left < 10:
        return f"Restam {left} ingressos" if left > 1 else ("Esgotado", "Último ingresso")[left]
    return "Poucos lugares" if left < 20 else "À venda"


TICKETS = Site(
    "tickets",
    """
      rows: .evento
      key: link
      locale: pt_BR
      fields:
        link: {css: "a::attr(href)", as: url}
        atracao: a
        casa: .casa
        data: {css: time, as: date}
        classificacao: .idade
        de: {css: del, as: money}
        por: {css: .valor, as: money}
        lugares: .lugares
        selo: .selo
    """,
    _shows,
    frozenset({"key", "name", "group", "price", "was", "stock", "badge"}),
    per_page=20,
    frame=FRAME.format("@@cards@@"),
    money=lambda price: f"R$ {_comma(price)}",
    stock=_seats,
    drift="{sparse: [de, selo]}",
)


def _remedies(size, chance):
    markup = (
        '<main><h2>@@name@@</h2><a rel="tag">@@group@@</a><p class="desc">@@text@@</p>'
        "<table><tr><th>Κωδικός<td>@@key@@<tr><th>Βάρος<td>@@weight@@"
        "<tr><th>Αποστολή<td>@@stock@@</table><output>@@price@@</output><meter>@@rating@@</meter></main>"
    )
    return [
        Item(
            markup,
            {
                "id": n,
                "key": f"PH{chance.randrange(100, 999)}-{n:03}",
                "name": words(
                    chance,
                    "Κρέμα,Ορός,Σαμπουάν,Λάδι,Γαλάκτωμα,Αφρός,Μάσκα",
                    "ενυδάτωσης,καθαρισμού,νυκτός,επανόρθωσης,λάμψης",
                    "με αλόη,με μέλι,με χαμομήλι,με βιταμίνη C,με μαστίχα",
                    "30ml,50ml,150ml,250ml",
                ),
                "group": words(
                    chance, "Helia,Thalassa Lab,Dermia,Φύσις,Kalos,Oleon,Μελίνα,Aktis,Nea"
                ),
                "text": words(
                    chance,
                    "Ελαφριά σύνθεση,Πλούσια υφή,Απαλή φόρμουλα,Φυτική φροντίδα",
                    "για ξηρό δέρμα.,για ευαίσθητες επιδερμίδες.,για όλη την οικογένεια.",
                    "Απορροφάται αμέσως.,Χωρίς άρωμα.,Δερματολογικά ελεγμένη.,Διαρκεί 24 ώρες.",
                    "Εφαρμόστε πρωί και βράδυ.,Ξεπλύνετε με χλιαρό νερό.,Μόνο για εξωτερική χρήση.",
                ),
                "weight": amount(chance, 0.2, 0.5),
                "price": amount(chance, 14, 0.6),
                "stock": chance.randrange(30),
                "rating": chance.randrange(35, 51) / 10,
            },
        )
        for n in range(size)
    ]


def _dispatch(left):
    if left < 8:
        return "Σε 4 έως 10 ημέρες" if left else "Κατόπιν παραγγελίας"
    return "Σε 1 έως 3 ημέρες" if left < 16 else "Άμεση παραλαβή"


PHARMACY = Site(
    "pharmacy",
    """
      key: kodikos
      locale: el_GR
      fields:
        kodikos: {label: Κωδικός}
        proion: h2
        etaireia: a[rel=tag]
        perigrafi: .desc
        varos: {label: Βάρος, as: number}
        apostoli: {label: Αποστολή}
        timi: {css: output, as: money}
        vathmos: {css: meter, as: number}
    """,
    _remedies,
    frozenset({"key", "name", "group", "text", "weight", "price", "stock", "rating"}),
    frame=FRAME.format("@@cards@@"),
    most=150,
    money=lambda price: f"{_comma(price)} €",
    stock=_dispatch,
    formats={"weight": lambda kilos: f"{_comma(kilos)} kg", "rating": _comma},
)


def _vacancies(size, chance):
    markup = (
        '<article data-ilan="@@key@@"><h3>@@name@@</h3><b>@@group@@</b><i>@@city@@</i>'
        "<u>@@terms@@</u><p>@@text@@</p><small>@@posted@@</small><em>@@badge@@</em></article>"
    )
    return [
        Item(
            markup,
            {
                "id": n,
                "key": f"{chance.getrandbits(32):08X}",
                "name": words(
                    chance,
                    "Kıdemli,Yardımcı,Stajyer,Bölge,Saha",
                    "Satış,Muhasebe,Yazılım,Üretim,Lojistik,İnsan Kaynakları,Kalite",
                    "Uzmanı,Müdürü,Sorumlusu,Mühendisi,Danışmanı",
                ),
                "group": words(
                    chance,
                    "Yıldız,Öztürk,Ege,Boğaziçi,Çınar,Güneş,Anadolu,Kuzey",
                    "Gıda A.Ş.,Tekstil,Holding,Bilişim Ltd.,İnşaat",
                ),
                "city": words(chance, "İstanbul,İstanbul,İstanbul,Ankara,İzmir,Bursa,Eskişehir"),
                "terms": words(chance, "Tam zamanlı,Tam zamanlı,Yarı zamanlı,Uzaktan"),
                "text": f"En az {chance.randrange(1, 9)} yıl deneyimli, "
                + words(
                    chance,
                    "İngilizce bilen,ehliyet sahibi,seyahat engeli olmayan,üniversite mezunu",
                    "çalışma arkadaşı arıyoruz.,adaylar değerlendirilecektir.",
                    "Yemek ve servis sağlanır.,Özel sağlık sigortası vardır.,Prim verilir.",
                ),
                "age": chance.randrange(25),
                "badge": words(chance, "Acil,Öne çıkan") if chance.random() < 0.15 else None,
            },
        )
        for n in range(size)
    ]


def _posted(facts, day):
    days = facts["age"] + day
    if days < 7:
        return {"posted": f"{days} gün önce" if days > 1 else ("Bugün", "Dün")[days]}
    return {"posted": f"{days // 7} hafta önce" if days < 30 else f"{days // 30} ay önce"}


JOBS = Site(
    "jobs",
    """
      rows: article
      key: ilan_no
      fields:
        ilan_no: "::attr(data-ilan)"
        pozisyon: h3
        firma: b
        sehir: i
        calisma: u
        ozet: p
        yayin: small
        etiket: em
    """,
    _vacancies,
    frozenset({"key", "name", "group", "text", "badge"}),
    per_page=10,
    frame=FRAME.format("@@cards@@"),
    most=1000,
    drift="{sparse: [etiket]}",
    daily=_posted,
)
