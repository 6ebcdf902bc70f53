name: anthropic
base_url: https://api.anthropic.com/v1
key_env: ANTHROPIC_API_KEY
key_origin: https://api.anthropic.com
max_temperature: 1
ignores: [seed, logprobs, response_format, reasoning_effort, presence_penalty, frequency_penalty]
