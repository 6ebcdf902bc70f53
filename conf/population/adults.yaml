# Everyone whom the survey counts as eligible.
label: null
