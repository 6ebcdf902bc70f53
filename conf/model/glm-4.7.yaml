glm-4.7:
  id: glm-4.7
  aliases: {openrouter: z-ai/glm-4.7}
  price: {input: 0.6, output: 2.2}  # OpenRouter's, as listed by genai-prices 0.4.2.
  reasoning_tokens: 1800  # At this price, the $0.0046 a call that the paper's control cost.
  retired: {openrouter: 2026-12-31}  # From a quotation of its list of deprecations.
