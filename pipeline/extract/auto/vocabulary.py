"""What shops say to people, in many languages. Every pattern is matched against lower case."""

from pipeline.parse.values.price_labels import DELIVERY, MINIMUM_ORDER, SAVED, SAVINGS, phrases

BUY = phrases("""
    add to (?:my |your |shopping )*(?:cart|bag|basket|trolley|order), buy(?: it)?(?: now)?$
    pre-?order, order(?: now)?$, purchase$, add$, 放入購物車, 直接購買, קנ[הו] עכשיו
    (?:place|make an?) (?:bid|offer), in den (?:warenkorb|einkaufswagen), zum warenkorb hinzu
    (?:jetzt |sofort-)?kaufen, ajouter au panier, j.achète, acheter, (?:añadir|agregar)(?: a|$)
    comprar, aggiungi al, acquista, compra(?:lo)?\\b, adicionar (?:ao|à)
    in (?:de |het |mijn )?winkel, bestel(?:len)?\\b, commander$, προσθήκη$, замовити$, dodaj$
    do kosza, pirkti, かごに(?:入れる|追加), toevoegen aan winkel, do koszyka, kup(?: teraz)?$
    do košík, koupit, kúpiť, kosárba, v košarico, u (?:košaricu|korpu), kupi\\b
    adaug[aă] [iî]n co[sșş], cumpără, sepete ekle, satın al, lägg i (?:varu|kund)(?:korg|vagn)
    köp\\b, læg i (?:indkøbs)?kurv, tilføj til kurv, køb\\b, kjøp\\b, legg i handle
    lisää (?:ostos)?koriin, osta\\b, į krepšelį, ielikt grozā, pievienot grozam, lisa (?:ostu)?korvi
    в корзину, купить, заказать$, купити, (?:до|в|у) кошик, купи, в количката
    (?:προσθήκη )?στο καλ[αά]θι, αγορά, [أا]ضف [إا]لى, [إا]ضافة (?:[إا]لى|لل), اشتر, افزودن به سبد
    הוספה לסל, הוסף לסל, thêm vào giỏ, mua ngay, beli\\b, (?:tambah|masukkan) (?:ke )?keranjang
    カートに(?:入れる|追加), 購入, 加入购物车, 加入購物車, 立即购买, 立即購買, 장바구니, 구매하기
    (?:ใส่|ลง)(?:ตะกร้า|รถเข็น), ซื้อเลย
""")

NEIGHBOURS = phrases(r"""
    related, similar, recommend, you (?:may|might|could|will), also (?:like|bought|viewed|love)
    recently viewed, customers (?:also|who), bought together, complete the look, goes well with
    more from, other (?:products|items), best ?sellers, pairs? (?:well |it )?with, popular products
    ähnliche, kunden kauften, auch gefallen, zuletzt angesehen, passend dazu, empfehl, empfohlen
    similaires, vous aimerez, produits associés, même catégorie, également acheté, relacionad
    (?:te|le) (?:puede|podría), también (?:te|compraron), recomend, semelhantes, correlati, simili
    potrebbe(?:ro)? (?:anche|interess|piacer), consigliati, gerelateerd, vergelijkbare, ook leuk
    anderen (?:bekeken|kochten), podobn, polecan, souvisej, súvisiac, doporuč, odporúč, hasonló
    kapcsolódó, slični, povezani, benzer, ilgili ürün, relaterade, liknande, relater[et], lignende
    похожие, рекоменд, с этим товаром, вы (?:недавно )?смотрели, сопутствующ, схожі, подобни
    σχετικά προϊόντα, παρόμοια, ذات صلة, مشابه, قد يعجبك, מוצרים (?:דומים|קשורים), liên quan
    tương tự, produk (?:terkait|serupa), 関連商品, おすすめ, 相关, 相關, 推荐, 推薦, 관련 ?상품
    추천
""")

# Before and after an amount: it is the price for some buyers or amounts, or a conversion.
CONDITIONAL_BEFORE = phrases(
    r"""
    appro?x, aprox, circa, environ, ungefähr, ≈, unit price, price per, total, members?, club
    subscri, wholesale, trade price, mitglied, abo\b, adhérent, socio, medlem, klub, havale, опт
    по карте, с картой, 会員, 会员, 會員, 회원
    """,
    after=r"[^\d.!|]{0,22}$",
)
CONDITIONAL_AFTER = phrases(
    r"""
    (?:with|mit|avec|con|com|met|med) (?:\w+ )?(?:auto|sub|abo|c[oó]d|c[ou]+p|[ck]ar)
    (?:/ ?|per )(?:case|carton|pallet|dozen)\b, (?:z|s|с|по) (?:k[oó]d|kart|карт|промокод)
    """,
    before=r"^[ .(*]*",
)

# Before an amount: it is not a price of the product at all.
OTHER_BEFORE = phrases(
    rf"{SAVINGS}, {DELIVERY}, {MINIMUM_ORDER}"
    r"""
    [满滿减減]$, вноск, līzing, lizing, leasing, emi\b, dop[lł]at, kupon, over\b, above, under\b
    up to, sub-?total, \d off\b, payments? of, instal?lments?, as low as, financ, per month, monthly
    deposit, coupon, voucher, gift (?:card|wrap), earn, cashback, warranty, ^(?:tax|vat):?$, fee\b
    (?:buy|ab|vanaf|od|от|dès) (?:[2-9]|\d\d+)\b, ^(?:[2-9]|\d\d+) ?[-–] ?\d+$, pfand, grundpreis
    monatlich, rate[n]?\b, [eé]conomi, [eé]co-?part, dont\b, soit\b, frais, cuotas, meses, parcela
    (?:gratuit|offert)e?s? dès, rat[ay]\b, splátk, taksit, рассрочк, кредит, бонус, к[еэ]шб[еэ]к
    δόσεις, 적립, \d ?[x×](?: de| sem juros de| of)?\W*$, (?<!^1)(?<!^1 )\+ ?$
    """,
    after=r"[^\d.!|]{0,22}$",
)

# Before an amount: such words that do go with the price itself.
HARMLESS_BEFORE = phrases(
    r"""
    discount(?:ed)? price
    (?:free|gratis|kostenlose\w?|darmowa|бесплатная) \w+, \w+ (?:gratuite?|gr[aá]tis|offerte|zdarma)
    """,
    after=r"[ :!]*$",
)

# After an amount: it is not a price of the product at all.
OTHER_AFTER = phrases(
    SAVED
    + r"""
    (?:/ ?|(?:per|pro|par|por|al?|je|za) )(?:10* ?)?(?:k?g|kilo\w*|m?l|lit\w+|oz|lb)\b
    (?:/|per |pro |par |por |al |a |im |в )\s?(?:mo|mth|months?|monat|mois|m[eê]se?|maand|mnd)\b
    /\s?(?:wk|week|fl|mån|md|kk|mies|m[eě]s|hó|lună|ay\b|мес|міс|кг|л\b|100|月|월), в месяц, за кг
    (?:for )?(?:shipping|delivery|postage)\W*$, or more, value\b, and (?:up|over), monthly, deposit
    pfand, mtl\b, monatlich, d.achat, d.[eé]co, m[eě]s[ií][cč]n, mesačne, miesięcznie, 以上, 이상
    de (?:frais|livraison|env[ií]o), di spedizione, (?:versand|verzend)kosten$, sem juros, sin inter
    [x×] ?\d\d? ?(?:мес|mo|m[eě]s|taksit|$)
    """,
    before=r"^[ .(*]*",
)

EXCLUDING_TAX = phrases(r"""
    ex(?:cl?|cluding)?\.? (?:vat|tax|gst|btw|moms), e[xk]s?kl, netto, ht\b, hors tax, ohne mwst
    zzgl\.? (?:\d+ ?% )?(?:mwst|ust), sin iva, sem iva, iva escl, \+ ?(?:iva|vat|kdv|áfa|tva)
    bez (?:dph|vat|pdv), brez ddv, f[aă]r[aă] tva, без (?:ндс|пдв|ддс), alv 0, χωρίς φπα, 税抜, 税別
    (?:be|bez) pv[mn], (?:ilma )?km-ta, (?:utan|uden|uten) m(?:oms|va), nettó, kdv hariç, 未税
    (?:without|before|plus) (?:vat|tax), zonder btw, (?:senza|más) iva, iva no incl, htva\b
""")

PRICE = phrases(
    r"""
    price, bid, now, only, sale, special, offer, angebot, aktion, promo, oferta, offerta, ราคา\S*
    特价, 特價, preis, jetzt, nur, prix, precio, ahora, preço, por, prezzo, prijs, voor, yours for
    nu, cena, cijena, ár, pre[tț], fiyatı?, pris, hinta, hind, kaina, цена, ціна, стоимость, τιμή
    السعر, قیمت, מחיר, giá, harga, 価格, 价格?, 價格?, 판매가, ราคา
    """,
    after=r"(?:(?: [^\W\d]+){1,3} ?:| ?\(.{0,20}\))?\W*$",
)

# Each status with its phrases. An earlier one wins, since "not available" holds "available".
STOCK = {
    "Discontinued": phrases("""
        discontinued, nicht mehr (?:verfügbar|lieferbar|erhältlich), descatalogado
        no longer (?:sold|for sale), ya no está (?:a la venta|disponible), 生産終了
        fuori produzione, снят с производства, prodej (?:skončil|ukončen)
    """),
    "OutOfStock": phrases("""
        out[ -]of[ -]stock, sold[ -]?out, unavailable, (?:not|no longer) (?:available|in stock)
        no stock, ausverkauft, nicht (?:auf lager|verfügbar|lieferbar|vorrätig), vergriffen, rupture
        épuisé, indisponib, (?:non|plus|pas) disponib, agotado, sin (?:stock|existencias)
        no disponible, fuera de stock, esgotado, indisponível, sem (?:estoque|stock), esaurito
        fora de estoque, uitverkocht, niet (?:meer )?(?:op voorraad|leverbaar|beschikbaar)
        niedostępn, brak (?:w magazynie|na stanie|towaru), wyprzedan, vyprodán, vypredan, nedostupn
        (?:není|nie je) (?:sklad|na sklad|dostupn), ni na zalogi, razprodano, nema na, rasprodano
        elfogyott, nincs (?:raktáron|készleten), stoc epuizat, tükendi, stokta yok, slut i lager
        slutsåld, tillfälligt slut, (?:ej|inte) i lager, udsolgt, utsolgt, ikke på lager
        loppuunmyyty, išparduota, ei (?:varastossa|saatavilla), pole (?:\\w+ )?(?:saadaval|laos)
        nav (?:pieejam|noliktavā), нет в наличии, нет на складе, распродан, закончился
        нема(?:є)? в наявності, изчерпан, εξαντλ, μη διαθέσιμο, غير متوفر, نفد, نفذ, ناموجود, אזל
        hết hàng, stok habis, 在庫切れ, 在庫なし, 売り切れ, 品切れ, 完売, 缺货, 缺貨, 售罄, 售完
        품절, สินค้าหมด
    """),
    "PreOrder": phrases("""
        pre-?order, vorbestell, précommande, preventa, pré-venda, preordin, przedsprzedaż
        p[rř]edobjedn, предзаказ, 予約受付, 预售
    """),
    "BackOrder": phrases("back-?order, nachbestell, na objednávku, под заказ, під замовлення"),
    "InStock": phrases(r"""
        in[ -]stock, available(?: now| online)?\W*$, only \d+ left, auf lager, lieferbar, vorrätig
        verfügbar\b, en stock, disponible\W*$, em (?:estoque|stock), disponível\W*$, disponibile\W*$
        op voorraad, dostępny, w magazynie, skladem, skladom, na sklad[eě], na zalogi, na stanju
        raktáron, készleten, [iî]n stoc, stokta, i lager, på lager, varastossa, в наличии
        в наявності, в наличност, διαθέσιμο, متوفر, במלאי, còn hàng, tersedia, 在庫あり, 有货, 现货
        現貨, มีสินค้า
    """),
}

# Stock phrases that are about something else: a branch, a service or a notice.
STOCK_ELSEWHERE = phrases(r"""
    \?, ؟, if\b, when\b, back in, in[ -]stores?\b, pick ?up, collect, deliver, image, review
    variant, wenn\b, sobald, filiale, magasin, plu, ^#, tienda
""")

_NUMBER = r"(?:number|no|nr|num|n[°º]|id|code|#)"
_ITEM = r"(?<![^\W\d])(?:item|product|article|art|stock|catalog(?:ue)?|cat|style|design|order)"
_END = r"(?:(?<=[#\u3040-\ud7ff])|(?![^\W\d]))[ .]*(?:\(\w+\))?[ :：#№.-]*"

# From the label that most surely marks the shop's own number to the one that least does.
SKU_LABELS = (
    phrases(
        rf"""
        (?:product |item )?sku(?: ?{_NUMBER})?, ugs, {_ITEM}\.?[ -]?{_NUMBER}, web ?(?:id|code)
        art(?:ikel)?\.?[ -]*(?:nummer|nr), (?:bestell|produkt|vare|best\.)-?(?:nummer|nr)
        r[ée]f\w*\.? intern[ea]
        r[ée]f(?:[ée]r[eê]nc(?:e|ia)|erentie)?(?: (?:d[eou] )?(?:produ\w+|article|{_NUMBER}))?
        riferimento, (?:listing|lot|ad) (?:id|number), anzeigen-?(?:id|nr)
        (?:artikel|produkt)-?(?:id|kod), varenummer, (?:kod|nr|numer) (?:artykułu|oferty)
        číslo produktu, номер (?:товара|объявления), кат\.? ?(?:№|номер), prekės nr, ürün no
        商品(?:货号|貨號|id)
        (?:code|num[ée]ro|n[°º]) (?:d.|de l.|du |de )?(?:article|produit|art[ií]culo|art)
        c[oó]d(?:igo|ice)?\.? (?:d[eo]l? )?(?:produc?to|prodotto|art[ií]c[ou]lo|art|produs)
        (?:artikel|product)(?:code|nummer), numero (?:dell.)?(?:articolo|oggetto), cikkszám
        k[oó]d (?:produktu|zboží|tovaru|towaru|výrobku), (?:nr|numer) (?:katalogowy|produktu)
        (?:katal[oó]gové|objednací|objednávacie) (?:číslo|kód), obj\.? ?(?:číslo|kód), indeks
        termékkód, šifra(?: (?:izdelka|artikla|proizvoda))?, (?:ürün|stok) kodu
        tuote(?:numero|koodi), tootekood, prekės kodas, (?:produkta|preces) kods, artikuls, varenr
        kataloški broj, артикул, арт, код (?:товара|товару|продукта|на продукта)
        κωδικός(?: προϊόντος)?, (?:رمز|رقم|كود) المنتج, کد (?:محصول|کالا), מק.?ט
        mã (?:sản phẩm|sp|hàng), kode produk, 商品(?:番号|コード|编号|編號), 品番, 品[号號]
        (?:preces|prekės|toote|tuote|produktu|ürün) ?id, 货号, 貨號, 상품 ?(?:코드|번호), รหัสสินค้า
        """,
        after=_END,
    ),
    phrases(
        rf"""
        code, c[oó]d(?:igo|ice)?, k[oó]d(?:as?|s|u|i)?, kood, код, id, item, style, symbol, asin
        part ?{_NUMBER}, article, artikel, art[ií]culo, articolo, κωδ, شناسه, 编号, 編號
        """,
        after=_END,
    ),
    phrases(
        rf"""
        mpn, p/n, (?:mf[rg]\.?|manufacturer) (?:part ?)?{_NUMBER}
        r[ée]f\w*\.? (?:fabrica|construct)\w+, kod producenta
        (?:item )?model(?:l|o|lo)?(?: ?{_NUMBER})?, modèle, hersteller-?(?:artikel)?(?:nummer|nr)
        модель, 型番, 型[号號], 모델명, isbn(?:-?1[03])?, upc
        """,
        after=_END,
    ),
)

# Before a label: the number is somebody else's.
THEIRS = phrases(r"manufacturer, mf[rg]\b, vendor, supplier, hersteller, oem?\b", after=r"\S* $")

GTIN_LABEL = phrases(
    r"""
    (?:c[oó]d(?:e|igo|ice) |k[oó]d )?(?:ean|gtin|upc|isbn|jan)(?:[ -]?(?:1[234]|8|code|kód)\b)?
    bar ?code, code[ -]barres?, código de barras, штрих-?код, čárový kód, kod kreskowy, barkod
    """,
    after=r"(?: ?/ ?\w+)?" + _END,
)

BRAND_LABEL = phrases(
    """
    brand(?: name)?, manufacturer, vendor, marke, hersteller, marque, fabricant, marca, fabricante
    produttore, merk, marka, producent, značka, výrobce, výrobca, (?:blagovna )?znamka, proizvajalec
    proizvođač, márka, gyártó, producător, varumärke, mærke, merke, tuotemerkki, valmistaja, бренд
    производитель, виробник, марка, μάρκα, κατασκευαστής, الماركة, العلامة التجارية, מותג
    thương hiệu, merek, ブランド, メーカー, 品牌, 브랜드
    """,
    after=r" ?(?:[:：] ?|$)",
)
