# Its defaults cut the tails. For plain sampling, start it with `--temp 1 --top-k 0 --top-p 1 --min-p 0`.
name: llama-server
base_url: http://127.0.0.1:8080/v1
