apiVersion: v1
kind: ConfigMap
metadata: {name: feed}
data:
  prices.csv: |
    sku,cents
    tea,450
    cup,900
