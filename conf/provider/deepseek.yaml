name: deepseek
base_url: https://api.deepseek.com
key_env: DEEPSEEK_API_KEY
key_origin: https://api.deepseek.com
ignores_while_thinking: [temperature, top_p, presence_penalty, frequency_penalty]
