"""A validated spec. Records omit their defaults, so a new key changes no stored digest."""

from decimal import Decimal
from typing import Any, Literal

from msgspec.structs import replace

from pipeline.model.record import Record
from pipeline.model.row import Value

# Generated from `parse.values.TYPES`, which this layer cannot import.
ValueType = Literal[
    "text",
    "integer",
    "number",
    "money",
    "currency",
    "boolean",
    "date",
    "datetime",
    "url",
    "gtin",
    "html",
    "media",
    "quantity",
]
Mode = Literal["upsert", "append", "changes"]


class Source(Record, frozen=True, omit_defaults=True):
    """Where on a page something is. In each tuple, the first that matches wins."""

    plain: tuple[str, ...] = ()  # written as a bare string: CSS on markup, JMESPath on JSON
    css: tuple[str, ...] = ()
    xpath: tuple[str, ...] = ()
    json: tuple[str, ...] = ()
    item: str | None = None
    table: str | None = None
    label: tuple[str, ...] = ()
    column: tuple[str, ...] = ()
    const: Value = None
    page: Literal["url"] | None = None
    hydration: tuple[str, ...] = ()


class Field(Record, frozen=True, omit_defaults=True):
    name: str
    source: Source
    type: ValueType = "text"
    pattern: str | None = None
    map: dict[str, Value] | None = None
    null_if: tuple[str, ...] = ()
    default: Value = None
    all: bool = False
    locale: str | None = None
    unit: str | None = None  # of a quantity
    optional: bool = False
    expr: str | None = None  # in place of a source
    exclude: tuple[str, ...] = ()
    current: bool = False  # passes over a match that is marked as a former price

    @property
    def column(self) -> "Column":
        return Column(self.name, "number" if self.type == "quantity" else self.type, self.all)


class Column(Record, frozen=True):
    """A field as the gate and the sinks see it."""

    name: str
    type: ValueType = "text"
    many: bool = False


AUTO_COLUMNS = (
    Column("name"),
    Column("sku"),
    Column("gtin", "gtin"),
    Column("brand"),
    Column("price", "money"),
    Column("currency", "currency"),
    Column("availability"),
    Column("url", "url"),
    Column("image", "url"),
)


class Extract(Record, frozen=True, omit_defaults=True):
    rows: Source | None = None
    fields: tuple[Field, ...] = ()
    detail: tuple[Field, ...] = ()
    auto: Literal["product", "offers"] | None = None
    key: tuple[str, ...] = ()
    schema: dict[str, Any] | None = None
    locale: str | None = None
    computed: tuple[Field, ...] = ()  # those with `expr`, each after the ones that it needs
    order: tuple[str, ...] = ()  # of the columns, where some are computed
    where: str | None = None
    total: Field | None = None  # reads the site's own count of rows
    exclude: tuple[str, ...] = ()
    encoding: str | None = None

    @property
    def reads_tables(self) -> bool:
        """Whether its pages may be files: CSV, workbooks or PDF."""
        return bool(self.rows and self.rows.table)

    @property
    def key_fields(self) -> tuple[str, ...]:
        """The fields that make the key. Empty where it is the page's address or a digest."""
        implied = {"product": ("url",), "offers": ("url", "variant")}
        return self.key or implied.get(self.auto or "", ())

    @property
    def columns(self) -> tuple[Column, ...]:
        """The table's columns, in order."""
        found = {column.name: column for column in AUTO_COLUMNS} if self.auto else {}
        if self.auto == "offers":
            found["variant"] = Column("variant")
        for field in self.fields + self.detail + self.computed:
            found[field.name] = field.column
        return tuple(found[name] for name in dict.fromkeys((*self.order, *found)) if name in found)


class Chain(Record, frozen=True):
    """URLs taken from a field of another spec's accepted rows."""

    spec: str
    field: str


class Paging(Record, frozen=True, omit_defaults=True):
    kind: Literal["count", "cursor", "link"]
    param: str | None = None
    first: int = 1
    step: int = 1
    items: Source | None = None
    cursor: Source | None = None


class Limits(Record, frozen=True, omit_defaults=True):
    """A spec's own ceilings. None means that the setting applies."""

    requests: int | None = None
    seconds: float | None = None
    bytes: int | None = None


class Render(Record, frozen=True, omit_defaults=True):
    wait_for: str | None = None
    scroll: int = 0
    click: str | None = None
    clicks: int = 10
    post: tuple[str, ...] = ()  # the starts of the paths that only read when posted to


class Fetch(Record, frozen=True, omit_defaults=True):
    start: tuple[str, ...] = ()  # with `vars` filled in, and the body of a POST; not yet dates
    urls: str | Chain | None = None  # a string is a file, relative to the workspace
    sitemap: tuple[str, ...] = ()
    match: str | None = None
    next: Source | None = None
    paging: Paging | None = None
    follow: tuple[Source, ...] = ()
    hosts: tuple[str, ...] = ()
    rate: float | None = None
    limits: Limits = Limits()
    render: Render | None = None
    media: tuple[Source, ...] = ()
    post: bool = False
    headers: dict[str, str] | None = None  # as written: `${NAME}` is filled in by a crawl
    recheck: float | None = None  # seconds


class Shop(Record, frozen=True):
    """A spec in a comparison. A role is `brand`, `price` and so on."""

    name: str  # in rows, product ids and decisions, so it stays when its spec is renamed
    spec: str
    fields: dict[str, str]  # by role, where the field has another name
    constants: dict[str, Value]

    def field(self, role: str) -> str:
        return self.fields.get(role, role)


class Compare(Record, frozen=True):
    shops: tuple[Shop, ...]
    currency: str | None  # None: the one that the shops share
    rates: str | None  # a spec
    base: str  # the currency that those rates are quoted against
    fixed: dict[str, Decimal]
    aliases: dict[str, str]

    @property
    def sources(self) -> tuple[str, ...]:
        """The specs whose tables it reads."""
        return (*(shop.spec for shop in self.shops), *([self.rates] if self.rates else ()))


class Drift(Record, frozen=True, omit_defaults=True):
    """What the gate is told about the data. A threshold of None takes its default."""

    numeric: tuple[str, ...] = ()
    constant: tuple[str, ...] = ()
    stable: tuple[str, ...] = ()
    sparse: tuple[str, ...] = ()
    volatile: tuple[str, ...] = ()
    row_count: float | None = None
    null_rate: float | None = None
    invalid_rate: float | None = None
    identical_rate: float | None = None
    numeric_shift: float | None = None
    changed_rate: float | None = None
    key_turnover: float | None = None
    settle: int | None = None


class Deliver(Record, frozen=True, omit_defaults=True):
    to: str  # as written: `${NAME}` is filled in only at the moment of delivery
    table: str
    mode: Mode | None = None  # None: the sink's default
    watch: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    removed_after: int = 1
    batch: int = 500
    timeout: float = 30
    secret: str | None = None  # a `${NAME}` reference to a webhook's signing key
    extras: tuple[str, ...] = ()  # `with`
    when: str | None = None
    message: str | None = None
    label: str | None = None  # what tells it from another sink with the same `to`

    @property
    def shown(self) -> str:
        return f"{self.to} ({self.label})" if self.label else self.to

    def watched(self, columns: tuple[Column, ...]) -> set[str]:
        """The fields in which a change is an event."""
        return set(self.watch or (column.name for column in columns)) - set(self.ignore)


class Schedule(Record, frozen=True, omit_defaults=True):
    """Either a period in seconds or a cron expression."""

    text: str = "daily"
    period: float | None = 86400
    cron: str | None = None


class Permission(Record, frozen=True):
    checked: str
    note: str


class Problem(Record, frozen=True):
    """Something wrong with a spec, at a dotted path such as `extract.fields.price`."""

    path: str
    message: str


class Spec(Record, frozen=True, omit_defaults=True):
    name: str
    file: str  # relative to the workspace
    text: str  # decoded, with plain line feeds
    fetch: Fetch
    extract: Extract
    deliver: Deliver  # of several sinks, the one in hand: the first, or each in `by_sink`
    drift: Drift = Drift()
    schedule: Schedule = Schedule()
    permission: Permission | None = None
    enabled: bool = True
    includes: tuple[str, ...] = ()  # further files that were read into this record
    lines: dict[str, int] = {}  # noqa: RUF012 - msgspec copies an empty default
    sinks: tuple[Deliver, ...] = ()  # all of them, where there are several
    compare: Compare | None = None  # with it, `fetch` is empty and `extract` has the columns only

    @property
    def judged_columns(self) -> tuple[Column, ...]:
        """Computed fields and a comparison's values come from ones that a gate has judged, so of
        them only those that `drift` asks for.
        """
        drift = self.drift
        named = {*drift.numeric, *drift.constant, *drift.stable}
        limits = drift.null_rate, drift.identical_rate, drift.numeric_shift, drift.changed_rate
        if any(limit is not None for limit in limits):
            named.add("converted")
        computed = {field.name for field in self.extract.computed}
        return tuple(
            column
            for column in self.extract.columns
            if column.name in named or not (self.compare or column.name in computed)
        )

    def by_sink(self) -> list["Spec"]:
        return [replace(self, deliver=sink) for sink in self.sinks] or [self]

    def locate(self, problem: Problem) -> str:
        """`file:line: path: message`."""
        return f"{self.file}:{line_of(problem.path, self.lines)}: {problem.path}: {problem.message}"


def line_of(path: str, lines: dict[str, int]) -> int:
    """That of the nearest enclosing key whose line is known."""
    while path and path not in lines:
        path = path.rpartition(".")[0]
    return lines.get(path, 1)
