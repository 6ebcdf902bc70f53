name: openrouter
base_url: https://openrouter.ai/api/v1
key_env: OPENROUTER_API_KEY
key_origin: https://openrouter.ai
reports_cost: true
routes: true
headers:
  X-OpenRouter-Cache: "false"  # A cached reply would repeat an earlier draw.
  X-OpenRouter-Metadata: enabled  # Names the host that answered.
