package main

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"slices"
	"syscall"
)

// findInterface returns the named interface, or else that of the default route, IPv4 first.
func findInterface(name string) (*net.Interface, error) {
	if name != "" {
		return net.InterfaceByName(name)
	}
	for _, family := range []int{syscall.AF_INET, syscall.AF_INET6} {
		table, err := syscall.NetlinkRIB(syscall.RTM_GETROUTE, family)
		if err != nil {
			return nil, err
		}
		routes, err := syscall.ParseNetlinkMessage(table)
		if err != nil {
			return nil, err
		}
		for _, route := range routes {
			// The second byte of a route is the length of its destination.
			if route.Header.Type != syscall.RTM_NEWROUTE || route.Data[1] != 0 {
				continue
			}
			attributes, _ := syscall.ParseNetlinkRouteAttr(&route)
			for _, attribute := range attributes {
				if attribute.Attr.Type == syscall.RTA_OIF {
					return net.InterfaceByIndex(int(binary.NativeEndian.Uint32(attribute.Value)))
				}
			}
		}
	}
	return nil, errors.New("unable to find interface with default route")
}

func addAddress(link *net.Interface, address netip.Prefix) error {
	return changeAddress(syscall.RTM_NEWADDR, syscall.NLM_F_CREATE|syscall.NLM_F_REPLACE, link, address)
}

func removeAddress(link *net.Interface, address netip.Prefix) error {
	if err := changeAddress(syscall.RTM_DELADDR, 0, link, address); !errors.Is(err, syscall.EADDRNOTAVAIL) {
		return err
	}
	return nil
}

func changeAddress(action, flags uint16, link *net.Interface, address netip.Prefix) error {
	ip := address.Addr().AsSlice()
	header := syscall.IfAddrmsg{Family: syscall.AF_INET, Prefixlen: uint8(address.Bits()), Index: uint32(link.Index)}
	if address.Addr().Is6() {
		header.Family, header.Flags = syscall.AF_INET6, syscall.IFA_F_NODAD
	}
	attribute := syscall.RtAttr{Len: uint16(syscall.SizeofRtAttr + len(ip)), Type: syscall.IFA_LOCAL}
	message, err := binary.Append(nil, binary.NativeEndian, struct {
		Netlink   syscall.NlMsghdr
		Address   syscall.IfAddrmsg
		Attribute syscall.RtAttr
	}{syscall.NlMsghdr{
		Len:   syscall.SizeofNlMsghdr + syscall.SizeofIfAddrmsg + uint32(attribute.Len),
		Type:  action,
		Flags: syscall.NLM_F_REQUEST | syscall.NLM_F_ACK | flags,
	}, header, attribute})
	if err != nil {
		return err
	}

	socket, err := syscall.Socket(syscall.AF_NETLINK, syscall.SOCK_RAW, syscall.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	defer syscall.Close(socket)
	if err := syscall.Sendto(socket, append(message, ip...), 0, &syscall.SockaddrNetlink{Family: syscall.AF_NETLINK}); err != nil {
		return err
	}
	answer := make([]byte, 4096)
	if _, err := syscall.Read(socket, answer); err != nil {
		return err
	}
	if code := int32(binary.NativeEndian.Uint32(answer[syscall.SizeofNlMsghdr:])); code != 0 {
		return syscall.Errno(-code)
	}
	return nil
}

// announce tells the neighbours that the address is here now.
func announce(link *net.Interface, prefix netip.Prefix) error {
	address := prefix.Addr()
	if address.Is6() {
		return sendNeighbourAdvertisement(link, address.AsSlice())
	}
	return sendGratuitousARP(link, address.AsSlice())
}

func sendGratuitousARP(link *net.Interface, ip []byte) error {
	const arpInNetworkOrder = 0x0608
	socket, err := syscall.Socket(syscall.AF_PACKET, syscall.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer syscall.Close(socket)
	ethernetIPv4Reply := []byte{0, 1, 8, 0, 6, 4, 0, 2}
	everyone := &syscall.SockaddrLinklayer{
		Protocol: arpInNetworkOrder, Ifindex: link.Index, Halen: 6, Addr: [8]byte{255, 255, 255, 255, 255, 255},
	}
	return syscall.Sendto(socket, slices.Concat(ethernetIPv4Reply, link.HardwareAddr, ip, link.HardwareAddr, ip), 0, everyone)
}

func sendNeighbourAdvertisement(link *net.Interface, ip []byte) error {
	socket, err := syscall.Socket(syscall.AF_INET6, syscall.SOCK_RAW, syscall.IPPROTO_ICMPV6)
	if err != nil {
		return err
	}
	defer syscall.Close(socket)
	// Receivers drop neighbour discovery with any other hop limit.
	if err := syscall.SetsockoptInt(socket, syscall.IPPROTO_IPV6, syscall.IPV6_MULTICAST_HOPS, 255); err != nil {
		return err
	}
	overridingAdvertisement, targetAddressOption := []byte{136, 0, 0, 0, 0x20, 0, 0, 0}, []byte{2, 1}
	everyone := &syscall.SockaddrInet6{Addr: netip.IPv6LinkLocalAllNodes().As16(), ZoneId: uint32(link.Index)}
	return syscall.Sendto(socket, slices.Concat(overridingAdvertisement, ip, targetAddressOption, link.HardwareAddr), 0, everyone)
}
