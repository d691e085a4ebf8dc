about: A journal of format 1, as it was first written, is read, pays its debt and is undone. Never record it again.
salt: It has no journal.
lab: --systemd
files:
  states/reacts.sls: |
    reacts: {cmd.run: [{name: 'true'}, {onchanges: [same]}]}
    same: test.nop
steps:
  - host: |
      set -e; cd /srv; echo new >app.conf; chmod 600 app.conf; ln -s app.conf link; mkdir moved
      systemctl enable --now lab-daemon
      base64 -d <<END | tar -C /var/lib -xz
      H4sIAAAAAAAAA+1XTWwbRRReQ0CoEkKAOPQA2oofiUp2ZvbXg8QhlRoBSpRLUQ49kJndmdjU3q12NwkgAXVB4oSUOjQFpKoqsePS0opLFQkhajm9
      IEibQ4XkEwfgwAEuSAhOMDtrx+u0TVK1sUCa7zKz3jffe/O92TfPJCh6dFjZVQAOGwAxgptHMYemDk1gWAYwFACBZeiKau5uWAlmwggHqqoEvh9t
      Zbfd+/8piMh/MOOFu3cI7jz/0NI1mf9BIJX/jWTALMgjhExMGQKMUBfcnY+Y07p9/nWoaan8mzz/JoRQUe/S7c4g8+/R7Ov+TODhkgr3rDzFf1Qr
      9QN0GnuLZ+H1hz45eenvR75Zrxf8MILXjhjjQ82WsPqqcm4SR06BBuGJhcVGSIPZokPPlzDJupiWfS81XfJLbltFhsWIpumOadgMIh0yy4TYNTQN
      sDzIk1b7ue1McnOxy4++7HjLBRQ7UdH3VuYKNOKhqD2fanyqa2M4jCo1D5fTkYn4w774l5yyuyzYws6QxAxMg+iUWhjGZ5MAF7pQQ4iZrq5Dm9BW
      e/92JjnfcwrYm6ZhUzh+tVI7xPVeWKyxYoleHA6D2WF89GjO8T3W/5SEgF0ENJi3LGgji9oEcylsAkwdOMQheae1WrW+/1NQv1ZZPkCZH9CTaxm/
      n6s+WfBL9ONKbZQ7rQ5dVTPrp/e2Hv909NKVy3NvPPzYi+Hir0Hm63cu7tuTu/LX06d/V5S1TE2Zr4qcX3v0+ZWp5hCPJzkihyr1ERbRoNrvJEX/
      VqNungjXDzvXfzj+0+r7H/zx3cS7T07RM7+cufDEA6feHovpj23Qw28/m0zUeaVPnc8FfanoHenNElU0hpFj2bZuEcI1N2ybEeYYeWrnqWsjs7U6
      L/hyPUnu+7BH0pFjeYSE1BNf9nxVUZqKWDNy6zXLI45Dw5Bvcow/netuOt7JP72d3Lh8rENjdkXqUexgrVg61qfCebG+7M9SNzXtfFSWYXMhoOUa
      vGjzYmpYiORhHkIb2BrTuzq80NvT/QsXBAvjBDToKjEqnuKAfutlff/PQWczvCiMx1771qaiWRVWw2kvqbdbyv1sV6c09U22nWx2TFPcW4Qu1kx0
      tbwnNaoj5+FKY4IxGlC3ujb0Y68gxeVothi9ebuC1HjZmwh4sO9trklLYXG6WYtNkvI61e/gi64Dwi+i9r5bsMcXWRSqOFJjk66f45v9NKiHSYm6
      iZeDXW3i+tdw/HIZextjooiFeZ2xKGKE8KIGXQswAxoG07GNALFRq5Uo8mD9oOdSd0AXl8Q9QdL/+XPU/a/0/6bo/4Hs/weCVP533sbcoY9t+v84
      3Zv+/9m2qcn+fxAQlfulU5mzsNP1bmoaRddfHS+0nzFQnt+LjpbltyDMGhoys4hSLWtpyMUQ6wiDgSRMQkJCQkJCQkJCQkJCQkJCQkJCQkJiJ/gX
      fgNJmwAoAAA=
      END
    exit: 0
  - {run: host1 state.journal, contains: ['"jid": "1"', '"id": "reacts"']}
  - {run: host1 state.apply reacts, contains: ["owed since the run 1, in which '/srv/app.conf' changed"]}
  - {run: host1 state.undo jid=1, contains: ['The run 1 was undone, except for: command']}
  - host: cd /srv; cat app.conf; stat -c %a app.conf; ls -d folder link moved; systemctl is-active lab-daemon; systemctl is-enabled lab-daemon; true
    expect: [old, '644', folder, inactive, disabled]
