import pytest

# A file with a type `OrderBook`, a function `NAME`, and a comment that `LEFT` may stand in.
LANGUAGES = {
    "py": 'class OrderBook:\n    def NAME(self, rate):\n        """LEFT"""\n        return rate * 100',
    "ts": "export class OrderBook {\n  /* a\n  LEFT */\n  NAME(rate: number) { return rate * 100 }\n}",
    "go": "package shop\ntype OrderBook struct{}\n// LEFT\nfunc (o OrderBook) NAME(rate int) { o.n++ }",
    "rs": "struct OrderBook;\nimpl OrderBook {\n    /// LEFT\n    fn NAME(rate: u8) -> u8 { rate * 100 }\n}",
    "rb": "class OrderBook\n  # LEFT\n  def NAME(rate)\n    rate * 100\n  end\nend",
    "java": "class OrderBook {\n  /** LEFT */\n  int NAME(int rate) { return rate * 100; }\n}",
    "kt": "class OrderBook {\n  // LEFT\n  fun NAME(rate: Int) = rate * 100\n}",
    "cs": "class OrderBook {\n  /// LEFT\n  int NAME(int rate) => rate * 100;\n}",
    "swift": "struct OrderBook {\n  /// LEFT\n  func NAME(rate: Int) -> Int { rate * 100 }\n}",
    "php": "<?php\nclass OrderBook {\n  /** LEFT */\n  function NAME($rate) { return $rate * 100; }\n}",
    "ex": 'defmodule Shop.OrderBook do\n  @doc """\n  LEFT\n  """\n  def NAME(rate), do: rate * 100\nend',
    "cpp": "class OrderBook {\n  // LEFT\n  int NAME(int rate) { return rate * 100; }\n};",
    "scala": "class OrderBook {\n  // LEFT\n  def NAME(rate: Int) = rate * 100\n}",
    "dart": "class OrderBook {\n  /// LEFT\n  int NAME(int rate) { return rate * 100; }\n}",
}


@pytest.mark.parametrize("suffix", LANGUAGES)
@pytest.mark.long
def test_a_renamed_method_is_dead_though_a_comment_and_a_longer_name_still_hold_it(project, suffix):
    code, path = LANGUAGES[suffix], f"src/book.{suffix}"
    project.expect(
        {path: code.replace("NAME", "to_cents")},
        {path: code.replace("NAME", "quantize").replace("LEFT", "to_cents"), "run.sh": "to_cents_again=1"},
        {
            "Round with `OrderBook.to_cents()`.": ("to_cents", "quantize"),
            "Keep orders in `OrderLedger`, of `" + path + "`.": ("OrderLedger", None),
        },
        ["Round with `OrderBook.quantize()`."],
    )


def test_a_name_that_never_existed_counts_only_where_it_is_plainly_ours(project):
    jobs = {
        f"jobs/{name}_job.py": f"class {name.title()}Job(Task):\n    pass" for name in ("sync", "mail", "tax")
    }
    cart = "class Cart:\n    def add_item(self): ...\nclass PriceList: ...\nclass TaxTable: ..."
    env = "import os\nos.environ['SHOP_HOST'], os.environ['SHOP_PORT']"
    project.expect(
        jobs | {"cart.py": cart, "env.py": env, "other.py": "def drop_item(): ..."},
        {},
        {
            "Accounts are synced by `SyncAccountsJob`.": ("SyncAccountsJob", "SyncJob"),
            "Empty it with `Cart.clear_items()`.": ("clear_items", None),
            "Shrink it with `Cart.drop_item()`.": ("drop_item", None),
            "The tables are `PriceList`, `TaxTable` and `FeeSheet`.": ("FeeSheet", None),
            "Set `SHOP_HOST`, `SHOP_PORT` and `SHOP_SECRET_SALT`.": ("SHOP_SECRET_SALT", None),
            "Implement the `PaymentGateway` interface.": ("PaymentGateway", None),
            "Stock is reserved via `hold_cart_items()`.": ("hold_cart_items", None),
            "See `drop_item()` in `cart.py`.": ("cart.py", "other.py"),
        },
        [
            "Parse dates with `DateTimeFormatter`, and set `AWS_REGION`.",
            "Queue it with `SyncJob.apply_async()`.",
            "Name a job for its work, e.g. `RefundOrdersJob`.",
            "Prefer to wait via `requestAnimationFrame()`.",
            "Never add a `CleanUpJob`.",
            "```python\nclass RefundJob(Task):\n    run_refund()\n```",
        ],
    )


def test_what_history_had_is_dead_in_prose_and_in_samples(project):
    project.expect(
        {"app.py": "class FeeTable:\n    x = 1\nSHOP_MODE = 1\nlegacy.call_home()", "k.py": "k"},
        {"app.py": "print('the FeeTable is not here')"},
        {
            "Fees come from FeeTable.": ("FeeTable", None),
            "```python\nfees = FeeTable()\n```": ("FeeTable", None),
            "Set `SHOP_MODE=1` to test.": ("SHOP_MODE", None),
        },
        ["`FeeTable` was removed.", "The library has `call_home()`."],
    )


def test_two_definitions_that_could_each_be_the_successor_give_no_fix(project):
    body = "def {}(order):\n    return order.total * order.rate\n"
    project.expect(
        {"a.py": body.format("price_of")},
        {"a.py": body.format("net_price") + body.format("gross_price")},
        {"Call `price_of()`.": ("price_of", None)},
    )


def test_a_module_is_followed_by_its_whole_name(project):
    files = {
        "src/shop/tax.py": ("src/shop/money/tax.py", "rate = 1"),
        "lib/till/old_server.ex": ("lib/till/web/server.ex", "a\nb\nc"),
        "app/Services/Mailer.php": ("app/Mail/Mailer.php", "<?php d"),
    }
    project.expect(
        {old: text for old, (_, text) in files.items()}
        | {"src/shop/__init__.py": "", "app/Services/A.php": "a"},
        dict.fromkeys(files) | dict(files.values()),
        {
            "```python\nfrom shop.tax import rate\n```": ("shop.tax", "shop.money.tax"),
            "Run `python -m shop.tax`.": ("shop.tax", "shop.money.tax"),
            "Start `Till.OldServer`.": ("Till.OldServer", "Till.Web.Server"),
            "Send with `App\\Services\\Mailer`.": ("App\\Services\\Mailer", "App\\Mail\\Mailer"),
        },
        ["Rates are in `shop.money.tax.rate`, and paths in `os.path`."],
    )


def test_a_struct_is_no_enum(project):
    project.expect(
        {"cli.rs": "struct Cli;\nenum Command { Run }"},
        {},
        {"Add it to the `Cli` enum.": ("Cli", None)},
        ["Add it to the `Command` enum, or the `Cli` struct."],
    )


def test_a_variable_of_the_same_words_does_not_hide_a_renamed_setting(project):
    project.expect(
        {"app.py": 'kiln_mode = os.getenv("KILN_MODE", "slow")\ntill_port = os.getenv("TILL_PORT", "80")'},
        {"app.py": 'kiln_mode = os.getenv("FIRING_MODE", "slow")\nclass Env(Settings):\n    till_port = 80'},
        {"Set `KILN_MODE` to fast.": ("KILN_MODE", "FIRING_MODE")},
        ["Set `TILL_PORT` to 90."],
    )
