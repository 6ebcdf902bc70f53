glm-4.7:
  id: glm-4.7
  aliases: {openrouter: z-ai/glm-4.7}
  price: {input: 0.6, output: 2.2}  # OpenRouter's, as listed by genai-prices 0.4.2.
