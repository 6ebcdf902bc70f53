# Start it with `--generation-config vllm`, or the model's own file sets the sampling defaults.
name: vllm
base_url: http://127.0.0.1:8000/v1
