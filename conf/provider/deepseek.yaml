# Thinking is on by default, and temperature has no effect while it is.
name: deepseek
base_url: https://api.deepseek.com
key_env: DEEPSEEK_API_KEY
key_origin: https://api.deepseek.com
