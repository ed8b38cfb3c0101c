"""Fills a corpus from the files that match some patterns under tests/. usage: seeds.py FOLDER 'PATTERN...'"""

import ast
import hashlib
import re
import sys
from pathlib import Path

TESTS = Path(__file__).parent.parent
LITERAL = r'R"(\w*)\((?s:(.*?))\)\1"|(?<!\')((?:"(?:[^"\\\n]|\\.)*"\s*)+)'


def unescaped(literals):
    text = "".join(re.findall(r'"((?:[^"\\]|\\.)*)"', literals))
    text = re.sub(r"\\u([0-9a-f]{4})", lambda escape: chr(int(escape[1], 16)), text)
    return text.encode().decode("unicode_escape", "ignore").encode("latin-1", "ignore")


def seeds_in(path):
    if path.suffix == ".cpp":
        code = re.sub(r"^(#include|TEST_CASE).*", "", path.read_text(), flags=re.M)
        return [raw.encode() or unescaped(plain) for _, raw, plain in re.findall(LITERAL, code)]
    if path.suffix == ".py":
        values = (node.value for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Constant))
        return [value.encode(errors="replace") for value in values if isinstance(value, str)]
    return [path.read_bytes()]


def main(folder, patterns):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for pattern in patterns.split():
        files = [path for path in TESTS.glob(pattern.replace("**", "**/*")) if path.is_file()]
        if not files:
            sys.exit(f"no seed matches tests/{pattern}")
        for path in files:
            for seed in seeds_in(path):
                Path(folder, hashlib.sha1(seed).hexdigest()).write_bytes(seed)


if __name__ == "__main__":
    main(*sys.argv[1:])
