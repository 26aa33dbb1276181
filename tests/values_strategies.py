"""Values files with the three markers strewn about, in keys, strings and comments."""

from hypothesis import strategies as st

_KEYS = st.sampled_from(["kind", "apiVersion", "metadata", "podmetadata", "image", "name", "café", "port"])
_VALUES = st.sampled_from(["1", "web", "[a, b]", "{}", '"kind: x"', "'metadata: y'", "{kind: a}", "b # apiVersion: c"])
_COMMENTS = st.sampled_from(
    ["# kind: Secret", "## metadata:", "# - apiVersion: v1", "# the kind: of it", "# a note", ""]
)


@st.composite
def _lines(draw, depth):
    lines = []
    for key in draw(st.lists(_KEYS, min_size=1, max_size=4, unique=True)):
        lines += draw(st.lists(_COMMENTS, max_size=2))
        shape = draw(st.sampled_from(["scalar", "scalar", "block", *["map", "list"] * (depth < 2)]))
        if shape == "scalar":
            lines.append(f"{key}: {draw(_VALUES)}")
        elif shape == "block":
            lines += [f"{key}: |", "  text", f"  {draw(_KEYS)}: x"]
        elif shape == "map":
            lines += [f"{key}:", *(f"  {line}".rstrip() for line in draw(_lines(depth + 1)))]
        else:
            lines += [f"{key}:", "- first: 1", *(f"  {line}".rstrip() for line in draw(_lines(depth + 1)))]
    return lines


@st.composite
def values_files(draw):
    """Bytes, as people save them."""
    line_end = draw(st.sampled_from(["\n", "\r\n"]))
    text = line_end.join(["app:", *(f"  {line}".rstrip() for line in draw(_lines(0)))])
    return (draw(st.sampled_from(["", "\ufeff"])) + text + draw(st.sampled_from([line_end, ""]))).encode()
