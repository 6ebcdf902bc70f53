name: gemini
base_url: https://generativelanguage.googleapis.com/v1beta/openai
key_env: GEMINI_API_KEY
key_origin: https://generativelanguage.googleapis.com
