a: 1
a: 2
b: 1
a: 3
on: push
version: 1.10
