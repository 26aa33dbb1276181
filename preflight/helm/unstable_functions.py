"""Calls of the Sprig functions that give another result each time."""

import re

RANDOM = re.compile(
    r"(?<![\w.$])(?:rand(?:AlphaNum|Alpha|Numeric|Ascii|Bytes|Int)|uuidv4|shuffle|bcrypt|htpasswd|encryptAES"
    r"|gen(?:PrivateKey|(?:CA|SelfSignedCert|SignedCert)(?:WithKey)?))\b"
)
CLOCK = re.compile(r"(?<![\w.$])(?:now|ago)\b")
