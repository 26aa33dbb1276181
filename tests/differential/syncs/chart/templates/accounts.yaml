apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: accounts.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Account, plural: accounts}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [owner]
              properties:
                owner: {type: string, pattern: "^[a-z]+$"}
                side: {type: string, enum: [Debit, Credit]}
                limit: {type: integer, minimum: 1}
                alerts:
                  type: array
                  items:
                    type: object
                    properties:
                      above: {type: integer}
                      channel: {type: string}
---
apiVersion: example.com/v1
kind: Account
metadata:
  name: cash
spec:
  owner: shop
  side: Debit
  limit: 500
  alerts:
    - {above: 400, channel: mail}
