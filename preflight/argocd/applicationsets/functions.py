"""The functions that a Go template in an ApplicationSet may call. No other name is ever handed to Helm."""

from __future__ import annotations

from functools import cache

from preflight.argocd.releases import Feature, Release

KEYWORDS = frozenset("block break continue define else end false if nil range template true with".split())  # noqa: SIM905

_GO = "and call eq ge gt html index js le len lt ne not or print printf println slice urlquery"
# Sprig 3.2, less env, expandenv and getHostByName, which the controller removes.
_SPRIG = """
    abbrev abbrevboth add add1 add1f addf adler32sum ago all any append atoi b32dec b32enc b64dec b64enc base bcrypt
    biggest buildCustomCert camelcase cat ceil chunk clean coalesce compact concat contains date dateInZone dateModify
    date_in_zone date_modify decryptAES deepCopy deepEqual default derivePassword dict dig dir div divf duration
    durationRound empty encryptAES ext fail first float64 floor fromJson genCA genCAWithKey genPrivateKey
    genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey get has hasKey hasPrefix hasSuffix
    hello htmlDate htmlDateInZone htpasswd indent initial initials int int64 isAbs join kebabcase keys kindIs kindOf
    last list lower max maxf merge mergeOverwrite min minf mod mul mulf mustAppend mustChunk mustCompact mustDateModify
    mustDeepCopy mustFirst mustFromJson mustHas mustInitial mustLast mustMerge mustMergeOverwrite mustPrepend
    mustRegexFind mustRegexFindAll mustRegexMatch mustRegexReplaceAll mustRegexReplaceAllLiteral mustRegexSplit mustRest
    mustReverse mustSlice mustToDate mustToJson mustToPrettyJson mustToRawJson mustUniq mustWithout must_date_modify
    nindent nospace now omit osBase osClean osDir osExt osIsAbs pick pluck plural prepend quote randAlpha randAlphaNum
    randAscii randBytes randInt randNumeric regexFind regexFindAll regexMatch regexQuoteMeta regexReplaceAll
    regexReplaceAllLiteral regexSplit repeat replace rest reverse round semver semverCompare seq set sha1sum sha256sum
    shuffle slice snakecase sortAlpha split splitList splitn squote sub subf substr swapcase ternary title toDate
    toDecimal toJson toPrettyJson toRawJson toString toStrings trim trimAll trimPrefix trimSuffix trimall trunc tuple
    typeIs typeIsLike typeOf uniq unixEpoch unset until untilStep untitle upper urlJoin urlParse uuidv4 values without
    wrap wrapWith
"""
_LATER = {
    Feature.TEMPLATE_HAS_SLUGIFY: "slugify",
    Feature.TEMPLATE_HAS_YAML: "toYaml fromYaml fromYamlArray",
    Feature.SPRIG_3_3: "sha512sum",
}


@cache
def functions(release: Release) -> frozenset[str]:
    later = (names for feature, names in _LATER.items() if release.has(feature))
    return frozenset(" ".join([_GO, _SPRIG, "normalize", *later]).split())
