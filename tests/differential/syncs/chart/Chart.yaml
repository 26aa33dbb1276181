apiVersion: v2
name: ledger
description: Objects of the kinds that `helm create` does not make, for the commits of a differential run to change.
version: 1.0.0
