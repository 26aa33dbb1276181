env: Prod_EU
