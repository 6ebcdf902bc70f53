source: paper
