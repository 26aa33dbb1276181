import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from preflight.documents import secrets

SECRET = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n"
# What is between « and » is masked.
TEXTS = [
    SECRET + "data:\n  a: «aHVudGVyMg==»\n  'b c': «'x' # old: y»\n  «# a: older»\ntype: Opaque\n",
    "data:\n  a: «x»\nkind: 'Secret'\n---\nkind: ConfigMap\ndata:\n  a: x\n",
    SECRET + "stringData:\n  a: |-\n    «user: me»\n\n    - «pass»\n  b: «one»\n    «two»\nimmutable: true\n",
    SECRET + "stringData: {a: «x», 'b': «\"y, }\"»,\n  c: «http»:«//z»}\ntype: Opaque\n".replace("»:«", ":"),
    SECRET + "stringData: |\n  «a: x»\n",
    SECRET + "stringdata: «x»\n",
    SECRET + "data:\n- a: «x»\n",
    SECRET + "stringData:\npassword: «x»\n\t«b: y»\nkey: |\n«-----BEGIN KEY-----»\n«abc»\nmetadata: {}\n",
    SECRET + " data:\n  a: «x»\n",
    SECRET + 'stringData:\n  a: «"open»\n  b: «y»',
    '{"kind":"Secret","data":{"a":«"x"»,"b":«1»},"metadata":{"name":"s"}}',
    '{\n  "data": {\n    "a": «"x"»\n  },\n  "kind": "Secret"\n}\n',
    "items:\n- kind: ConfigMap\n  data:\n    a: x\n- data:\n    a: «x»\n  kind: Secret\n- kind: Other\nreplicas: 1\n",
    "patches:\n- patch: |\n    kind: Secret\n    data:\n      a: «x»\n  target: {name: s}\n",
    "patch: |\n  - op: add\n    path: /stringData/a\n    value: «x»\n  - op: remove\n",
    "secretGenerator:\n- literals:\n  - «a=x»\n  name: s\nconfigMapGenerator:\n- literals: [a=x]\n",
    "shared: &pass «x»\nother: &more y\nobject:\n  kind: Secret\n  data:\n    a: «*pass»\n",
    SECRET + 'data:\n{{- if .Values.a }}\n  a: {{ .Values.a | default «"x"» | b64enc }}\n{{- end }}\n  b: «y»\n',
    SECRET + 'data:\n  {{ $key }}: "{{ include "name" . }}"\n  b: «x-»{{ .Release.Name }}\n  c: «a{{b}}c»\n',
    "kind: Deployment\n# kind: Secret\n# data:\n#   a: x\nreplicas: 1\n",
    "kind: SealedSecret\nspec:\n  data:\n    a: x\n",
    'cannot patch {"kind":"Secret","stringData":{"a":«"x"»}}: no',
    'bad map[string]interface {}{"data":«map[string]interface {}{"a":"x"}, "kind":"Secret"}»',
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("text", TEXTS)
def test_values_are_masked_and_nothing_else(text, line_end):
    parts = text.replace("\n", line_end).replace("»", "«").split("«")
    assert secrets.masked("".join(parts)) == secrets.MASK.join(parts[::2])


def test_a_message_loses_each_spelling_of_a_value():
    item = {"apiVersion": "v1", "kind": "Secret", "data": {"a": "aHVudGVyMg=="}, "stringData": {"b": 'long "one" here'}}
    values = secrets.values_in_objects([item, {"kind": "ConfigMap", "data": {"a": "plain"}}])
    message = r'hunter2, aHVudGVyMg==, "long \"one\" here", `long "o...`, a\nhunter2; hunter22, long "o, plain'
    assert secrets.masked(message, values) == r'***, ***, "***", `***...`, a\n***; hunter22, long "o, plain'
    assert {"hunter2"} <= secrets.values_in_text(SECRET + "data: {a: 'aHVudGVyMg=='}")


def test_the_fields_that_hold_values():
    paths = [
        (),
        ("data",),
        ("stringData", "a"),
        ("metadata", "annotations"),
        ("metadata", "annotations", "a"),
        ("type",),
    ]
    assert [secrets.is_secret_field(path) for path in paths] == [True, True, True, True, False, False]


@given(
    st.lists(st.sampled_from([*"\n\r \t-:{}[],'\"#|é", "{{ .a", "}}", "data:", "stringData:", "kind: Secret", "---"]))
)
def test_lines_keep_their_numbers(pieces):
    text = "".join(pieces)
    assert [it for it in secrets.masked(text) if it in "\r\n"] == [it for it in text if it in "\r\n"]


@pytest.mark.parametrize(
    "text",
    [
        "db:\r\n  adminPassword: «a: b # c»\r\n  user: shop",
        '{db: {password: «"a\\"b"»}, port: 99999}',
        "- name: auth.apiKey\n  value: «'{a,b'»\n- {name: GIT_TOKEN, value: «\"x\"»}",
        "password: ''\ntoken:\n  name: a\nautomountToken: 'false'\nprivateKey: |\nexistingSecret: shop\ntoken: # none",
        "dsn: «@a»\njwt:\n  secret: «b»\ntls-secret: shop\n  password:«c»\nimage: example.com/token:v1\n",
        "password: {{ .Values.password }}\ntoken: <path:vault/shop#token>\npasswordKey: password",
        "databaseURL: postgres://app:«a»@db/shop\ncache: 'redis://:«b»@cache:6379'",
        "image: oci://example.com:5000/web@sha256:abc\nurl: postgres://app:$(PASSWORD)@db",
    ],
)
def test_what_stands_under_a_telling_key_is_masked(text):
    assert secrets.without_passwords(re.sub("[«»]", "", text)) == re.sub("«.*?»", "***", text)


def test_a_further_line_of_a_value_in_an_env_file_is_a_value_too():
    data = {"KEY": "", "MIIE+vQ/IBADAN": "", "tail+end": "PQ==", "my key": "eA=="}
    assert secrets.values_in_keys([{"kind": "Secret", "data": data}]) == {"MIIE+vQ/IBADAN", "tail+end"}
