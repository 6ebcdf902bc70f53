education:
  label: Education
  levels:
    degree: {label: College degree, sentence: I have a college degree.}
    some_college: {label: Some college, sentence: I went to college but have no bachelor's degree.}
    high_school: {label: High school, sentence: I finished high school.}
    no_diploma: {label: Less than high school, sentence: I did not finish high school.}
