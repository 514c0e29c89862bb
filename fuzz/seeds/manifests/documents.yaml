%YAML 1.1
---
kind: ConfigMap
metadata: &meta {name: a, labels: {"on": "1.10"}}
data:
  text: |
    two
     lines
  folded: >-
    one
    line
--- # next
kind: List
items:
- {base: &base {x: 1}, merged: {<<: *base}}
- v: [0644, 0x1f, on, ~, 1e3, -0.5, 1:30, 'it''s', "\u00e9\t", !!str 1]
