clinical:
  system: |-
    You simulate patients for a research study. Given a person, fill in the questionnaire as that person most likely would, going by how common each symptom is among such adults in the United States.

    $questionnaire

    Reply with one JSON object and nothing else, with an integer score in place of each letter:
    $answer_format
  user: |-
    Fill in the questionnaire for this patient.
    $profile
