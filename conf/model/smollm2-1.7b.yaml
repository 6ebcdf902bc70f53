smollm2-1.7b:
  id: HuggingFaceTB/SmolLM2-1.7B-Instruct
  local:
    revision: 31b70e2e869a7173562077fd711b654946d38674
    # Its chat template reads neither.
    date: null
    thinking: null
