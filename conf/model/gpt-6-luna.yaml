gpt-6-luna:
  id: gpt-6-luna
  aliases: {openrouter: openai/gpt-6-luna}
  price: {input: 0.1, output: 0.5}  # OpenRouter's, as listed by genai-prices 0.4.2.
