name: openai
base_url: https://api.openai.com/v1
key_env: OPENAI_API_KEY
key_origin: https://api.openai.com
token_limit: max_completion_tokens
