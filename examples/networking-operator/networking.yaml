# A web shop's records, three firewall rules and an origin certificate. It needs the Secret:
#   kubectl create secret generic cloudflare --from-file=token=FILE
apiVersion: caos.ch/v1
kind: Networking
metadata:
  name: networking
spec:
  networking:
    spec:
      domain: example.com
      credentials:
        existingapitoken: {name: cloudflare, key: token}
      additionalSubdomains:
        - {subdomain: "@", type: A, ip: 203.0.113.10, proxied: true}
        - {subdomain: "@", type: AAAA, ip: "2001:db8::10", proxied: true}
        - {subdomain: shop, type: CNAME, ip: example.com, proxied: true}
        - {subdomain: backoffice, type: A, ip: 203.0.113.20, proxied: true}
        - {subdomain: "@", type: MX, ip: mx.example.org, priority: 5, ttl: 7200}
        - {subdomain: _dmarc, type: TXT, ip: "v=DMARC1; p=reject"}
      prefix: shop
      groups:
        - name: staff
          list: [192.0.2.0/26, "2001:db8:5::/48"]
      rules:
        - description: staff may use the back office
          priority: 1
          action: allow
          filters:
            - {targets: [backoffice], sourcegroups: [staff]}
        - description: nobody else may
          priority: 2
          action: block
          filters:
            - targets: [backoffice]
        - description: check visitors without TLS
          action: managed_challenge
          filters:
            - {targets: ["@", shop], ssl: false}
