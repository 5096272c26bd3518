check:
  image: python:3.13
  script:
    - pip install .
    - grader check . --trusted --format junit
  artifacts:
    when: always
    reports:
      junit: junit.xml
