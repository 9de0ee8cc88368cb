"""What a file of a repository is, by its name."""

import re
from functools import lru_cache

from librarian.repository.words import word_set

LANGUAGES = {
    suffix: language
    for language, suffixes in {
        "python": "py pyi",
        "typescript": "ts mts cts",
        "tsx": "tsx js jsx mjs cjs",  # this grammar reads JavaScript too
        "go": "go",
        "rust": "rs",
        "ruby": "rb rake",
        "java": "java",
        "kotlin": "kt kts",
        "scala": "scala",
        "csharp": "cs",
        "swift": "swift",
        "php": "php",
        "c": "c",
        "cpp": "h cc cpp cxx hh hpp",
        "elixir": "ex exs",
        "dart": "dart",
        "bash": "sh bash zsh",
    }.items()
    for suffix in suffixes.split()
}
PROGRAMS = LANGUAGES.keys() | word_set(
    "vue svelte astro razor cshtml erb heex fs fsx vb m mm zig lua hs ml erl clj groovy pl r jl nim sol",
    "ps1 bat sql proto graphql tf nix cmake gradle csproj fsproj sln slnx",
)
# In these languages a module's name says where its file is.
NAMED_BY_PATH = word_set("py ex php rb java kt rs")
DOCUMENTS = word_set("md mdx mdc markdown rst adoc txt")
SETTINGS = word_set(
    "json jsonc json5 yaml yml toml ini cfg conf xml properties plist html css scss prisma neon twig eex",
    "xcconfig entitlements storyboard xib xcstrings xctestplan",
)
# Folders that Apple's tools show as files.
BUNDLES = word_set("xcodeproj xcworkspace xcassets xcdatamodeld xcframework")
EXTENSIONS = PROGRAMS | DOCUMENTS | SETTINGS | BUNDLES | {"db", "sqlite"}
_DATA = word_set(
    "png jpg jpeg gif webp ico svg icns bmp avif pdf mp3 mp4 mov wav ogg webm ttf otf woff woff2 eot zip",
    "gz tgz jar bin exe dll so a dylib wasm db sqlite onnx npy pkl parquet xlsx docx pptx csv tsv jsonl",
    "map snap lock lockb sum log po pot cast patch diff ipynb",
)
_COPIED = re.compile(
    r"(?:^|/)(?:node_modules|vendor|third_party|Pods|\.yarn|(?:vcr_)?cassettes)/|\.min\.\w+$"
)
_NOT_CODE = word_set(
    "package-lock.json pnpm-lock.yaml .cursorrules .windsurfrules .clinerules CHANGELOG LICENSE"
)
_TEXT_THAT_IS_CODE = re.compile(r"(?:^|/)(?:CMakeLists|[\w-]*requirements[\w/-]*|constraints)\.txt$")
_TEST = re.compile(
    r"(?:^|/)(?:[Tt]ests?|test[-_]?(?:utils?|helpers?|support)|test[-_]\w+|specs?|__tests__|e2e|testdata|fixtures|[\w.]+Tests)/"
    r"|(?:^|/)test_[^/]*$|(?:[._-](?:test|spec)s?|[a-z]Tests?)\.\w+$"
)
_SAMPLE = re.compile(r"(?:^|/)(?:examples?|samples?|templates?|fixtures?|testdata|__fixtures__|archived?)/")


def suffix_of(path: str) -> str:
    stem, dot, suffix = path.rpartition("/")[2].rpartition(".")
    return suffix.lower() if dot and stem else ""


def is_code(path: str) -> bool:
    """Whether a name in it shows that the project uses that name: no document, data or copied package."""
    suffix = suffix_of(path)
    if suffix in DOCUMENTS:
        return bool(_TEXT_THAT_IS_CODE.search(path))
    return suffix not in _DATA and path.rpartition("/")[2] not in _NOT_CODE and not _COPIED.search(path)


@lru_cache(1 << 17)
def is_own_code(path: str) -> bool:
    return is_code(path) and not is_test(path) and not is_sample(path)


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_sample(path: str) -> bool:
    """Whether it belongs to an example or a copied package, and so does not speak for the project."""
    return bool(_SAMPLE.search(path) or _COPIED.search(path))
