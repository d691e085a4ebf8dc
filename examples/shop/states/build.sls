foundations:
  salt.state:
    - tgt: [ca, db]
    - tgt_type: list
    - highstate: true

web:
  salt.state:
    - tgt: lb or app*
    - tgt_type: compound
    - highstate: true
    - require: [foundations]
