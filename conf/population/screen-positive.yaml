label: $people who screen positive
min_total: threshold
