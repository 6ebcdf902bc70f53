gemini-3-flash:
  id: gemini-3-flash-preview
  aliases: {openrouter: google/gemini-3-flash-preview}
  price: {input: 0.5, output: 3.0}  # OpenRouter's, as listed by genai-prices 0.4.2.
