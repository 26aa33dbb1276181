"""The words from which files are generated. The unusual ones sit at the edges of go-yaml's rules."""

# ruff: noqa: SIM905

KEYS = "image tag replicas service port enabled name labels resources env hosts a b c".split()
UNUSUAL_KEYS = [
    *"kind apiVersion metadata items spec status Kind y n on Off true null ~ 1 0x1F 0755 1.10 1e3 1e39 -0.0".split(),
    *".inf .nan 3.14159265358979 18446744073709551615 2024-01-01 << = a:b a.b/c é 名前".split(),
    *"-a ?a :a a#b a,b ---x %a".split(),
    *['"a"', "'b'", '"<<"', '""', '"1"', "a b", "[a]", "{a: b}", "{{ .a }}", "!!merge <<", "! <<", "!!str 1"],
    *["k" * 1022, "k" * 1024, "k" * 1025, "é" * 600, "!!binary /w==", "!!binary YQ=="],
]
SCALARS = ["web", "nginx:1.27", "80", "true", "false", '"on"', "'a b'", "1.5", "100m", "/var/lib", "null", "v1.2.3"]
UNUSUAL_SCALARS = [
    *"y N yes No ON off tRUE ~ Null NULL nULL 0 -0 +1 007 089 0o17 0O17 0o8 0x1F 0X1f -0x1F 0x 0b11 0b-11".split(),
    *"1_000 _1 1_ 0_7 0x_1 1__0.5 1e3 1E+3 1e-7 1e21 1e999 1234e56 1. .5 -.5 +.5 ._5 .5_0 .e1 1.10 -0.0 0x1p2".split(),
    *".inf -.Inf +.INF .nan .NaN inf 9007199254740993 9223372036854775807 9223372036854775808 1e-400".split(),
    *"-9223372036854775809 18446744073709551616 0x10000000000000000 12:30:45 2024-01-01 2024-13-01".split(),
    *"-0b11 = << --- ...".split(),
    *"2001-12-14t21:59:43.10-05:00 http://x/y http://x/?q=1 db:5432 a:b:c :80 a: a:: ::1 a?b a#b a,b a]b a}b".split(),
    *"- -a ? ?a : @a `a %a *a &a !a |a >a é 😀 ١٢ a\\b a'b a\"b a\\'b a!b:c a&b:c a*:c it's:ok $(A) <a>&".split(),
    *["a b", "a: b", "a :b", "a #b", "a  b", "a\tb", "a !b:c", "a &b:c", "a *b:c", "- a", "{{ .a }}", "a {{ .b }}"],
    *["''", '""', "'it''s'", "'a\\'", "'a:b'", '"a:b"', '"# a"', "'kind: a'", '"a\\\\"', '"a\\\\/"', "'\\/'"],
    *[f'"a\\{escape}b"' for escape in "0abtnvfre \"/\\N_LP'd\t"],
    *[f'"\\{code}"' for code in "x41 xff x4 u00e9 ud83d ufeff u0000 U0001F600 U00110000 U00100000 U0010FFFF".split()],
    *['"\\ud83d\\ude00"', "\U00100000", "a\u00a0b", "\ufeffa", "\ufffd", "aGVsbG8=", "aGVsbG8", "/w==", "4oI=", "YR=="],
]
TAGS = [
    *(f"!!{name}" for name in "str int float bool null binary timestamp map seq set merge omap foo".split()),
    *[
        "!",
        "!foo",
        "!a:b",
        "!e!a",
        "!<tag:yaml.org,2002:int>",
        "!<!>",
        "!<a>",
        "!!%69nt",
        "!%ff",
        "!%c3%a9",
        "!%00",
        "!!",
    ],
]
ANCHORS = ["a", "b", "base"]
UNUSUAL_ANCHORS = ["a-b", "a_1", "1", "x.y", "é", "a:b", ""]
BLOCK_HEADERS = ["|", "|-", ">", ">-"]
UNUSUAL_BLOCK_HEADERS = ["|+", ">+", "|2", "|1-", ">-2", "|0", "|9", "| # c", "|#c", "|x", "|\t", "|++"]
BLOCK_LINES = ["text", "kind: Secret", "a: b", "# no comment", "[a:b]", "it\\'s"]
UNUSUAL_BLOCK_LINES = ["", " ", "  deeper", "\ttab", "---", "...", "trailing  ", "\ufeff", "%a:b"]
COMMENTS = ["# a comment", "#", "## apiVersion: v1", "#   kind: Secret", "# metadata:", "# é [a:b] \\'"]
MARKER_COMMENTS = "# apiVersion: v1\n# kind: Secret\n# metadata:\n"
SEPARATORS = ["---\n"]
UNUSUAL_SEPARATORS = [
    *[
        "--- # c\n",
        "---#c\n",
        "---  \n",
        "---\t\n",
        "---\n---\n",
        "---\n\n---\n",
        "----\n",
        "--- a\n",
        "--- ",
        " ---\n",
    ],
    *[
        "...\n",
        "...\n---\n",
        "... # c\n",
        "---\u00a0\n",
        "---\r",
        "--- |\n",
        "--- !!map\n",
        "---\nnull\n---\n",
        "---\f\n",
    ],
    *[
        "%YAML 1.1\n---\n",
        "%YAML 1.2\n---\n",
        "%TAG !e! tag:yaml.org,2002:\n---\n",
        "%FOO a\n---\n",
        "%YAML 1.1 #c\n--- \n",
    ],
    *["%TAG ! tag:yaml.org,2002:\n---\n", "%YAML 1.1\n%YAML 1.1\n---\n", "%YAML 2.0\n---\n", "%YAML 01.001\n---\n"],
]
FRAGMENTS = [
    *(bytes([octet]) for octet in b" \t\n\r:-#'\"\\[]{},?&*!|>%@`\x00\x01\x0b\x0c\x1b\x1c\x7f\x80\xc3\xe2\xf0\xff"),
    *(text.encode() for text in "\x85\xa0\u2028\u2029\ufeff\ufffe\ufffd\u3000\x80é😀"),
    *[
        b": ",
        b"- ",
        b"? ",
        b" #",
        b"\n\n",
        b"\r\n",
        b"\n---\n",
        b"\n...\n",
        b"\n---",
        b"\n\t",
        b"\n  ",
        b"::",
        b":,",
        b":]",
    ],
    *[
        b"\xc0\x80",
        b"\xed\xa0\x80",
        b"\xf4\x90\x80\x80",
        b"\xe2\x82",
        b"\xe0\x80\x80",
        b"\\'",
        b"\\/",
        b"\\\n",
        b"<<: ",
    ],
    *[
        b"&a ",
        b"*a ",
        b"!!str ",
        b"null",
        b"{}",
        b"[]",
        b"kind: A\n",
        b"# +argocd:skip-file-rendering\n",
        b"\n\xef\xbb\xbf",
    ],
]
