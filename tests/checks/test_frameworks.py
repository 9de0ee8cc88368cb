"""What is peculiar to Swift, PHP, Elixir, Gradle, Django and TypeScript projects."""

import json

import pytest


def test_a_swift_frameworks_names_are_not_taken_for_the_projects(project):
    views = {f"App/{name}View.swift": f"struct {name}View: View {{}}" for name in ("Cart", "Order", "Help")}
    files = {
        "App/Theme.swift": "extension Color { static let brand = 1 }",
        "App/CartModel.swift": "@MainActor final class CartModel: ObservableObject { func load() {} }",
        "App/Size.swift": "enum Size { case small }",
    }
    project.expect(
        views | files,
        {},
        {
            "The basket is drawn by `ThemeView`.": ("ThemeView", None),
            "Reload with `CartModel.refreshAll()`.": ("refreshAll", None),
        },
        [
            "Long text sits in a `ScrollView`, and a map in an `MKMapView`.",
            "Tint with `Color.accentColor`.",
            "React with `CartView.onAppear()`.",
            "List `Size.allCases`, and build with `CartModel.init()`.",
            "Its data is in `CartModel.sqlite`.",
        ],
    )


def test_an_xcode_project_is_followed(project):
    def resolved(**versions):
        pins = [
            {"location": f"https://example.invalid/{name}.swift.git", "state": {"version": version}}
            for name, version in versions.items()
        ]
        return {"Package.resolved": json.dumps({"pins": pins}, indent=2, separators=(",", " : "))}

    moves = {
        "Shop.xcodeproj/project.pbxproj": "Till.xcodeproj/project.pbxproj",
        "Shop App/Views/Cart.swift": "Shop App/Screens/Cart.swift",
    }
    project.expect(
        {old: old for old in moves} | resolved(GRDB="6.29.0", Moya="15.0.0"),
        dict.fromkeys(moves) | {new: old for old, new in moves.items()} | resolved(GRDB="7.1.0"),
        {
            "Run `xcodebuild -project Shop.xcodeproj`.": ("Shop.xcodeproj", "Till.xcodeproj"),
            "See `Shop App/Views/Cart.swift`.": ("Shop App/Views/Cart.swift", "Shop App/Screens/Cart.swift"),
            "- Database: GRDB 6.29": ("6.29", "7.1"),
            "- **Networking**: Moya": ("Moya", None),
            "- Moya for requests": ("Moya", None),
        },
        ["Run `open Pods.xcworkspace`."],
    )


def test_names_in_bold_and_of_one_word_are_checked(project):
    project.expect(
        {"Client.php": "<?php class Client {}", "a.php": "<?php class FeeTable {}\nclass ViewModel {}"},
        {"Client.php": None, "a.php": "<?php class ViewModel {}"},
        {"- **FeeTable** holds the fees": ("FeeTable", None), "- `Client` is billed": ("Client", None)},
        ["- `Sendable` is a protocol", "ViewModels hold the state of `a.php`."],
    )


def test_a_laravel_project_is_followed(project):
    def code(method, field):
        members = f"  public int ${field} = 3;\n  function {method}($a) {{ $a; }}"
        return {"app/Http/CartController.php": f"<?php\nclass CartController {{\n{members}\n}}"}

    files = {f"app/Models/{name}.php": f"<?php class {name} {{}}" for name in ("Cart", "Item", "Tax", "Fee")}
    files |= {"composer.json": '{"scripts": {"dev": "x"}}', "phpstan.neon": "level: 8"}
    project.expect(
        files | code("showTotal", "maxTries"),
        code("sum", "attempts") | {"app/Models/Team.php": "<?php class Team {}"},
        {
            "See `CartController@showTotal`.": ("showTotal", "sum"),
            "Jobs read `$maxTries`.": ("maxTries", "attempts"),
            "There are 4 models.": ("4", "5"),
            "Refunds are `\\App\\Models\\CreditNote`.": ("CreditNote", None),
            "PHPStan runs at level 6.": ("6", "8"),
            "Run `composer test:unit`.": ("test:unit", None),
        },
        ["Run `composer recipes:update`.", "Extend `Illuminate\\Database\\Eloquent\\Model`."],
    )


def test_a_phoenix_project_is_followed(project):
    def code(arguments, field, limit, view):
        orders = f"defmodule Shop.Orders do\n  @max_items {limit}\n  def list_orders({arguments}), do: 1\nend"
        return {
            "lib/shop/orders.ex": orders,
            "lib/shop/orders/order.ex": f"defmodule Shop.Orders.Order do\n  field :{field}, :integer\nend",
            "mix.exs": f'[{{:phoenix_live_view, "~> {view}"}}]',
        }

    mail = "defmodule Shop.Mail do\nend"
    project.expect(
        code("user", "total_cents", 3, "0.20") | {"lib/shop/mail.ex": mail, "lib/shop.ex": "x"},
        code("scope, %{a: 1, b: 2}", "amount", 5, "1.0")
        | {"lib/shop/mail.ex": None, ".tool-versions": "erlang 27.2"},
        {
            "Call `Orders.list_orders/1`.": ("1", "2"),
            "Call `list_orders/1`.": ("1", "2"),
            "Sum `total_cents`.": ("total_cents", "amount"),
            "`@max_items` is 3.": ("3", "5"),
            "- **Shop.Mail** sends": ("Shop.Mail", None),
            "- LiveView 0.20": ("0.20", "1.0"),
            "- Erlang/OTP 26": ("26", "27"),
        },
        ["Call `Shop.Orders.list_orders/2` or `Other.list_orders/1`.", "Pass `max_items` (7) if you must."],
    )


def test_an_argument_with_a_default_may_be_left_out(project):
    project.expect(
        {"lib/a.ex": "defmodule Orders do\n  def list_orders(user, opts \\\\ []) when user, do: 1\nend"},
        {},
        {"Call `Orders.list_orders/3`.": ("3", None)},
        ["Call `Orders.list_orders/1` or `Orders.list_orders/2`."],
    )


@pytest.mark.parametrize(
    ("file", "text", "command"),
    [
        ("shop/management/commands/NAME.py", "class Command: ...", "uv run python manage.py NAME"),
        (
            "src/Command/Seed.php",
            "<?php #[AsCommand(name: 'NAME')]\nclass Seed extends A",
            "bin/console NAME",
        ),
        ("app/Console/Seed.php", "<?php $signature = 'NAME';\nfunction handle($a)", "sail artisan NAME"),
        ("Fastfile", "lane :NAME do\n  build_app\n  upload\nend", "fastlane ios NAME"),
        ("compose.yml", "services:\n  NAME:\n    image: shop", "docker compose logs -f NAME"),
    ],
)
def test_a_frameworks_own_command_is_followed_to_its_new_name(project, file, text, command):
    def named(name):
        return {file.replace("NAME", name): text.replace("NAME", name)}

    project.expect(
        named("fill"),
        dict.fromkeys(named("fill")) | named("populate"),
        {f"Run `{command.replace('NAME', 'fill')}`.": ("fill", "populate")},
        [f"Run `{command.replace('NAME', name)}`." for name in ("populate", "migrate")],
    )


def test_a_task_that_never_existed_counts_in_the_projects_own_namespace(project):
    mix = '[{:ecto_sql, "~> 3.0"}]\ndefp aliases do\n[\n  "ecto.reset": ["x"]\n]\nend'
    project.expect(
        {"mix.exs": mix, "lib/mix/tasks/seed.ex": "defmodule Mix.Tasks.Shop.Seed do\nend"},
        {},
        {"Run `mix shop.export`.": ("shop.export", None)},
        ["Run `mix ecto.migrate` and `mix shop.seed`."],
    )


def test_a_gradle_project_is_followed(project):
    def build(name, least):
        script = f"android {{\n  namespace = 'shop'\n  compileSdk = 35\n  minSdk = {least}L\n}}"
        return {"settings.gradle": f"include ':core:{name}'", f"core/{name}/build.gradle": script}

    project.expect(
        build("net", 24) | {"gradlew": "x", "Sync.kt": "const val SYNC_HOURS = 6L"},
        {"core/net/build.gradle": None, "Sync.kt": "const val SYNC_HOURS = 12L"} | build("api", 26),
        {
            "Run `./gradlew :core:net:test`.": (":core:net", ":core:api"),
            "- Min SDK: 24": ("24", "26"),
            "`SYNC_HOURS = 6`": ("6", "12"),
        },
        ["Run `./gradlew :core:api:test :lint`."],
    )


def test_an_import_by_an_alias_is_followed(project):
    project.expect(
        {"src/lib/api.ts": "a", "src/lib/db/index.ts": "b", "schema.prisma": "model WishList {\n}"},
        {"src/lib/api.ts": None, "src/net/http.ts": "a", "schema.prisma": "model Book {\n}"},
        {
            '```ts\nimport { get } from "@/lib/api"\n```': ("lib/api", "net/http"),
            "Query `WishList`.": ("WishList", None),
        },
        ["Import from `@/lib/db` or `@/components/button`."],
    )


def test_a_version_is_checked_unless_it_only_names_its_features(project):
    files = {".php-version": "8.3", "package.json": '{"packageManager": "pnpm@10.4.0"}'}
    project.expect(
        files | {"compose.yml": "services:\n  db:\n    image: postgres:17"},
        {},
        {"- PHP 8.1": ("8.1", "8.3"), "- pnpm 9": ("9", "10"), "- PostgreSQL 15": ("15", "17")},
        ["Use PHP 8.1 enums.", "Write PHP 8.2 readonly syntax."],
    )


def test_a_file_that_moved_and_changed_much_is_known_by_its_name(project):
    project.expect(
        {"old/Cart.swift": "a", "one/index.ts": "b", "index.ts": "c"},
        {"old/Cart.swift": None, "new/Cart.swift": "d", "one/index.ts": None, "two/index.ts": "e"},
        {
            "See `old/Cart.swift`.": ("old/Cart.swift", "new/Cart.swift"),
            "See `one/index.ts`.": ("one/index.ts", None),
        },
    )
