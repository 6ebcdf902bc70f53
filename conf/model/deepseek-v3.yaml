deepseek-v3:
  id: deepseek-ai/DeepSeek-V3
  aliases: {openrouter: deepseek/deepseek-chat}
  price: {input: 0.26, output: 1.03}  # OpenRouter's, as listed by genai-prices 0.4.2.
