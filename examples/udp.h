/* What udp_host and udp_client agree on. Each datagram is a big-endian 32-bit frame number and then
 * one packet. Nothing is authenticated, so use them only on a network that you trust. */
#ifndef FRAMEKILN_EXAMPLES_UDP_H
#define FRAMEKILN_EXAMPLES_UDP_H

#include <arpa/inet.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "check.h"
#include "framekiln/pyrowave.h"

enum { PACKET_SIZE = 1200, NUMBER_SIZE = 4, DATAGRAM_SIZE = NUMBER_SIZE + PACKET_SIZE };

/* Packets carry a stream's size but not its depth, so both programs take that from here. */
static inline kiln_stream_info stream_of_size(uint32_t width, uint32_t height) {
  return (kiln_stream_info){.struct_size = sizeof(kiln_stream_info),
                            .codec = KILN_CODEC_PYROWAVE,
                            .width = width,
                            .height = height,
                            .bit_depth = 8};
}

static inline kiln_picture allocate_picture(kiln_context* context, const kiln_stream_info* stream) {
  kiln_picture picture = {.struct_size = sizeof picture,
                          .format = KILN_FORMAT_BGRA,
                          .width = stream->width,
                          .height = stream->height};
  allocate_planes(context, &picture);
  return picture;
}

static inline uint32_t parse_number(const char* text) {
  char* end = NULL;
  const unsigned long number = strtoul(text, &end, 10);
  require(end != text && *end == '\0' && number <= INT32_MAX, "an argument is not a whole number");
  return (uint32_t)number;
}

static inline struct sockaddr_in parse_address(const char* host, const char* port) {
  require(parse_number(port) <= UINT16_MAX, "a port is at most 65535");
  struct sockaddr_in address = {.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)parse_number(port))};
  require(inet_pton(AF_INET, host, &address.sin_addr) == 1, "the address is not like 127.0.0.1");
  return address;
}

#endif
