about: The dig functions, against a name server on the host.
files:
  states/calls.sls: |
    results:
      test.nop:
        - dig.A: {{ salt['dig.A']('www.lab.test', '127.0.0.1') | json }}
        - dig.AAAA: {{ salt['dig.AAAA']('www.lab.test', '127.0.0.1') | json }}
        - dig.CNAME: {{ salt['dig.CNAME']('alias.lab.test', '127.0.0.1') | json }}
        - dig.MX: {{ salt['dig.MX']('lab.test', nameserver='127.0.0.1') | json }}
        - dig.NS: {{ salt['dig.NS']('lab.test', nameserver='127.0.0.1') | json }}
        - dig.PTR: {{ salt['dig.PTR']('192.0.2.7', '127.0.0.1') | json }}
        - dig.SPF: {{ salt['dig.SPF']('lab.test', nameserver='127.0.0.1') | json }}
        - dig.TXT: {{ salt['dig.TXT']('lab.test', '127.0.0.1') | json }}
        - dig.check_ip: {{ salt['dig.check_ip']('192.0.2.0/24') | json }}
        - network.dig: {{ ('192.0.2.7' in salt['network.dig']('www.lab.test')) | json }}
steps:
  - host: |
      set -e; echo 'deb [trusted=yes] file:/var/cache/lab-systems ./' >>/etc/apt/sources.list; apt-get update -qq 2>/dev/null
      apt-get install -yqq --no-install-recommends bind9-dnsutils dnsmasq-base >/dev/null 2>&1
      echo 'nameserver 127.0.0.1' >/etc/resolv.conf
      dnsmasq --no-resolv --local=/lab.test/ --host-record=www.lab.test,192.0.2.7,2001:db8::7 --mx-host=lab.test,www.lab.test,5 \
        --cname=alias.lab.test,www.lab.test --txt-record='lab.test,v=spf1 ip4:192.0.2.0/24 -all' \
        --dns-rr=lab.test,2,03777777036c6162047465737400
    exit: 0
  - run: host1 state.show_sls calls
