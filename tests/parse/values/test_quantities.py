from decimal import Decimal

import pytest

from pipeline.model.errors import BadValueError
from pipeline.parse.values import find_quantities, read_quantity


@pytest.mark.parametrize(
    ("text", "unit", "size"),
    [
        ("70cl", "l", "0.7"),
        ("0,7 L", "ml", "700"),
        ("6 x 330 ml", "l", "1.98"),
        ("Cola 330ml × 24", "l", "7.92"),
        ("2x6x0.33l", "l", "3.96"),
        ("1.7 fl oz", "ml", "50.275"),
        ("1.7 Fl. Oz. (50 ml)", "ml", "50"),
        ("Gin 41,5% vol 70 cl", "cl", "70"),
        ("Whisky 12 Years Old 0.7l 40%", "l", "0.7"),
        ("Chanel No 5 100 ml", "ml", "100"),
        ("1 500 g", "kg", "1.5"),
        ("Flour 1.000 g", "kg", "1"),
        ("CABER.SAU.0,75 L", "l", "0.75"),
        ("HIDRATANT.200ml", "ml", "200"),
        ("Balm .5 oz", "oz", "0.5"),
        ("Tea 20x2g, 40g", "g", "40"),
        ("Sauce, 19 oz (Pack of 6)", "oz", "114"),
        ("Beer 4-pack 0.5L", "l", "2"),
        ("Soap 500 ml + 100 ml free", "ml", "600"),
        ("Beans 1 lb 4 oz", "oz", "20"),
        ("Milk 1½ litres", "l", "1.5"),
        ("Butter 1/2 lb", "oz", "8"),
        ("Porridge 3G+ 170 g", "g", "170"),
        ("Sun cream SPF 50+ 200ml", "ml", "200"),
        ("Gel 10mg/g 100g", "g", "100"),
        ("Cheese 250 g, €1.20/100 g", "g", "250"),
        ("Nappies 4-9 kg, 4 x 38 pcs", "pieces", "152"),
        ("Foil 30 m", "cm", "3000"),
        ("Сок 0,95 л", "ml", "950"),
    ],
)
def test_sizes(text, unit, size):
    assert str(read_quantity(text, unit)) == size


@pytest.mark.parametrize(
    ("text", "unit", "why"),
    [
        ("Rum 40% 12 years", "l", "holds no volume"),
        ("Honey 500 g", "l", "holds no volume"),
        ("Bream 400-600 g", "g", "holds no mass"),
        ("Napkins 33x33 cm", "cm", "holds no length"),
        ("5 lemons", "l", "holds no volume"),
        ("Tuna 160 g/112 g", "g", "more than one mass"),
        ("Softener 1.408 l", "l", "ambiguous"),
    ],
)
def test_what_is_not_certain_is_refused(text, unit, why):
    with pytest.raises(BadValueError, match=why):
        read_quantity(text, unit)


def test_the_locale_decides_a_decimal_mark_and_a_pint():
    assert read_quantity("1,125 l", "ml", "de_DE") == 1125
    assert read_quantity("0.75L", "ml", "de_DE") == 750
    assert read_quantity("1 pint", "ml", "en_GB") == Decimal("568.26125")


def test_a_multipack_is_told_from_its_total():
    (size,) = find_quantities("Rinse 2X0,25 l lemon")
    assert (size.count, size.size, size.dimension, size.span) == (2, 250, "volume", (6, 14))
