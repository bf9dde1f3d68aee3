package cli

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// tlsFlags are --tls-cert and --tls-key.
type tlsFlags struct{ cert, key string }

func (f *tlsFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.cert, "tls-cert", "", "serve TLS with the certificate chain in this PEM `FILE`")
	cmd.Flags().StringVar(&f.key, "tls-key", "", "the PEM `FILE` with that certificate's key")
}

// config returns nil for plain HTTP.
func (f tlsFlags) config() (*tls.Config, error) {
	if f.cert == "" && f.key == "" {
		return nil, nil
	}
	if f.cert == "" || f.key == "" {
		return nil, badInput{errors.New("TLS needs both --tls-cert and --tls-key; if one file holds both, give it twice")}
	}
	pair, err := tls.LoadX509KeyPair(f.cert, f.key)
	if err != nil {
		return nil, badInput{fmt.Errorf("cannot use the certificate: %w; give a PEM certificate and its PEM key, with no passphrase", err)}
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, nil
}

// certifiedAddress returns the board's address under a name that its certificate is good for.
func certifiedAddress(c *tls.Config, at *net.TCPAddr) string {
	leaf, host := c.Certificates[0].Leaf, at.IP.String()
	if leaf.VerifyHostname(host) != nil {
		for _, ip := range leaf.IPAddresses {
			host = ip.String()
		}
		if i := slices.IndexFunc(leaf.DNSNames, func(name string) bool { return !strings.Contains(name, "*") }); i >= 0 {
			host = leaf.DNSNames[i]
		}
	}
	return "https://" + strings.TrimSuffix(net.JoinHostPort(host, strconv.Itoa(at.Port)), ":443") + "/"
}
