gpt-4o-mini:
  id: gpt-4o-mini
  aliases: {openrouter: openai/gpt-4o-mini}
  price: {input: 0.15, output: 0.6}  # OpenRouter's, as listed by genai-prices 0.4.2.
  retired: {openai: 2027-01-14}  # From a quotation of its list of deprecations.
