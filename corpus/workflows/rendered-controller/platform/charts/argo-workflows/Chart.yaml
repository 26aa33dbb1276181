apiVersion: v2
name: argo-workflows
description: A stand-in that takes the same values as the published chart
version: 0.22.11
appVersion: v3.4.5
