/* udp_stream [LOSS_PERCENT]: a host and a client, joined by loopback UDP that loses packets.
 * Each datagram is a 32-bit frame number and then one packet. */
#include <arpa/inet.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "check.h"
#include "framekiln/pyrowave.h"

enum {
  WIDTH = 640,
  HEIGHT = 360,
  FRAMES = 60,
  BUDGET = 40000,
  PACKET_SIZE = 1200,
  NUMBER_SIZE = 4
};

typedef struct {
  int socket;
  kiln_picture picture;
  kiln_encoder* encoder;
  kiln_packetiser* packetiser;
  unsigned long loss_percent;
  uint32_t dice;
} sender;

typedef struct {
  int socket;
  kiln_picture picture;
  kiln_assembler* assembler;
  kiln_decoder* decoder;
} receiver;

/* A bar that moves over a still pattern. */
static void draw(const kiln_picture* picture, uint32_t time) {
  uint32_t* pixels = picture->planes[0].data;
  for (uint32_t i = 0; i < WIDTH * HEIGHT; ++i) {
    const uint32_t x = i % WIDTH;
    pixels[i] = x - 8 * time < 16 ? 0xFFFFFF : (x ^ i / WIDTH) * 0x010305;
  }
}

static int is_lost(sender* host) {
  host->dice = host->dice * 1664525 + 1013904223;
  return (host->dice >> 16) % 100 < host->loss_percent;
}

static void send_frame(sender* host, uint32_t number) {
  static uint8_t frame[BUDGET];
  size_t size = 0;
  kiln_packets split = {.struct_size = sizeof split};
  draw(&host->picture, number);
  check(kiln_encode(host->encoder, &host->picture, NULL, frame, sizeof frame, &size));
  check(kiln_packetise(host->packetiser, frame, size, &split));

  uint8_t datagram[NUMBER_SIZE + PACKET_SIZE];
  const uint32_t big_endian = htonl(number);
  memcpy(datagram, &big_endian, NUMBER_SIZE);
  for (uint32_t i = 0; i < split.count; ++i) {
    memcpy(datagram + NUMBER_SIZE, split.packets[i].data, split.packets[i].size);
    /* The simplest protection for the critical packets is to send them twice. */
    for (int copies = i < split.critical_count ? 2 : 1; copies > 0; --copies) {
      if (!is_lost(host))
        require(send(host->socket, datagram, NUMBER_SIZE + split.packets[i].size, 0) > 0,
                "cannot send");
    }
  }
}

/* Waits for a whole frame, and makes do with part of one when the packets stop. */
static kiln_readiness receive_frame(receiver* client) {
  kiln_reception frame = {.struct_size = sizeof frame};
  struct pollfd readable = {.fd = client->socket, .events = POLLIN};
  while (frame.readiness == KILN_NOT_READY && poll(&readable, 1, 10) > 0) {
    uint8_t datagram[NUMBER_SIZE + PACKET_SIZE];
    const ssize_t size = recv(client->socket, datagram, sizeof datagram, 0);
    if (size <= NUMBER_SIZE) continue;
    uint32_t number = 0;
    memcpy(&number, datagram, NUMBER_SIZE);
    number = ntohl(number);
    /* A bad packet changes nothing, so its status can be ignored. */
    kiln_assembler_push(client->assembler, datagram + NUMBER_SIZE, (size_t)size - NUMBER_SIZE,
                        &number);
    check(kiln_assembler_take(client->assembler, 1.0, &frame));
  }
  if (frame.readiness == KILN_NOT_READY) check(kiln_assembler_take(client->assembler, 0.7, &frame));
  if (frame.readiness != KILN_NOT_READY)
    check(kiln_decode(client->decoder, frame.data, frame.size, &client->picture));
  return frame.readiness;
}

static void connect_loopback(int from, int to) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  require(bind(to, (struct sockaddr*)&address, size) == 0 &&
              getsockname(to, (struct sockaddr*)&address, &size) == 0 &&
              connect(from, (struct sockaddr*)&address, size) == 0,
          "cannot connect over loopback");
}

int main(int argc, char** argv) {
  const kiln_stream_info stream = {.struct_size = sizeof stream,
                                   .codec = KILN_CODEC_PYROWAVE,
                                   .width = WIDTH,
                                   .height = HEIGHT,
                                   .bit_depth = 8};
  const kiln_picture shape = {
      .struct_size = sizeof shape, .format = KILN_FORMAT_BGRA, .width = WIDTH, .height = HEIGHT};
  kiln_context* context = NULL;
  check(kiln_context_create(NULL, &context));

  sender host = {socket(AF_INET, SOCK_DGRAM, 0), shape,
                 .loss_percent = argc > 1 ? strtoul(argv[1], NULL, 10) : 2};
  const kiln_encoder_options encoding = {.struct_size = sizeof encoding,
                                         .max_block_size = PACKET_SIZE};
  check(kiln_encoder_create(context, &stream, &encoding, &host.encoder));
  check(kiln_packetiser_create(context, &stream, PACKET_SIZE, &host.packetiser));
  allocate_planes(context, &host.picture);

  receiver client = {.socket = socket(AF_INET, SOCK_DGRAM, 0), .picture = shape};
  const kiln_assembler_options assembling = {.struct_size = sizeof assembling, .conceal = 1};
  check(kiln_assembler_create(context, &stream, &assembling, &client.assembler));
  check(kiln_decoder_create(context, &stream, &client.decoder));
  allocate_planes(context, &client.picture);

  connect_loopback(host.socket, client.socket);
  int counts[3] = {0};
  for (uint32_t number = 0; number < FRAMES; ++number) {
    send_frame(&host, number);
    ++counts[receive_frame(&client)];
  }
  printf("%d whole, %d partial, %d skipped\n", counts[KILN_READY_WHOLE], counts[KILN_READY_IN_PART],
         counts[KILN_NOT_READY]);

  close(host.socket);
  close(client.socket);
  kiln_encoder_destroy(host.encoder);
  kiln_packetiser_destroy(host.packetiser);
  kiln_assembler_destroy(client.assembler);
  kiln_decoder_destroy(client.decoder);
  kiln_context_destroy(context);
  return 0;
}
