apiVersion: books.example.com/v1
kind: Ledger
metadata:
  name: accounts
  namespace: default
spec:
  currency: EUR
