colour: red
tag: 2024
