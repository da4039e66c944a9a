/* udp_client ADDRESS PORT: receives and decodes udp_host's stream, and prints a line for each frame
 * in place of showing it. It follows a host that restarts or changes size, and runs until it is
 * interrupted. With port 0, the system chooses one. */
#include <poll.h>
#include <signal.h>

#include "udp.h"

enum {
  /* Room for the packets that come while a frame is decoded. The default holds less than one frame
   * of 1080p. */
  SOCKET_BUFFER_SIZE = 4 << 20,
  /* A frame whose packets have stopped for this long will get no more. */
  SILENCE_MILLISECONDS = 5
};
static const double partial_share = 0.5;

typedef struct {
  kiln_context* context;
  kiln_assembler* assembler;
  kiln_stream_info stream;
  kiln_decoder* decoder;
  kiln_picture picture;
  uint32_t last_number;
} client;

static volatile sig_atomic_t is_interrupted = 0;

static void interrupt(int signal_number) { is_interrupted = signal_number; }

static int open_socket(struct sockaddr_in address) {
  const int udp = socket(AF_INET, SOCK_DGRAM, 0);
  int size = SOCKET_BUFFER_SIZE;
  socklen_t length = sizeof size;
  /* The system may grant less without failing. */
  setsockopt(udp, SOL_SOCKET, SO_RCVBUF, &size, length);
  if (getsockopt(udp, SOL_SOCKET, SO_RCVBUF, &size, &length) == 0 && size < SOCKET_BUFFER_SIZE)
    fprintf(stderr, "the socket's buffer is only %d bytes; on Linux, raise net.core.rmem_max\n",
            size);

  length = sizeof address;
  require(bind(udp, (struct sockaddr*)&address, length) == 0 &&
              getsockname(udp, (struct sockaddr*)&address, &length) == 0,
          "cannot listen at that address");
  printf("listening on port %u\n", ntohs(address.sin_port));
  return udp;
}

static void fit_decoder(client* self, const kiln_reception* frame) {
  if (self->decoder != NULL) {
    if (frame->width == self->stream.width && frame->height == self->stream.height &&
        frame->chroma == self->stream.chroma)
      return;
    kiln_decoder_destroy(self->decoder);
    kiln_memory_release(self->context, self->picture.planes[0].data);
  }
  self->stream = stream_of_size(frame->width, frame->height);
  self->stream.chroma = frame->chroma;
  check(kiln_decoder_create(self->context, &self->stream, &self->decoder));
  self->picture = allocate_picture(self->context, &self->stream);
}

static void show_if_ready(client* self, double min_share) {
  kiln_reception frame = {.struct_size = sizeof frame};
  check(kiln_assembler_take(self->assembler, min_share, &frame));
  if (frame.readiness == KILN_NOT_READY) return;
  fit_decoder(self, &frame);
  /* A damaged frame still gives a picture. */
  const kiln_status status = kiln_decode(self->decoder, frame.data, frame.size, &self->picture);
  if (status != KILN_ERROR_DAMAGED) check(status);
  printf("frame %u: %ux%u, %s\n", frame.frame_number, frame.width, frame.height,
         frame.readiness == KILN_READY_WHOLE ? "whole" : "partial");
}

static void receive_datagram(client* self, int udp) {
  uint8_t datagram[DATAGRAM_SIZE];
  const ssize_t size = recv(udp, datagram, sizeof datagram, 0);
  if (size <= NUMBER_SIZE) return;
  uint32_t number = 0;
  memcpy(&number, datagram, NUMBER_SIZE);
  number = ntohl(number);
  /* Once the host has gone on to another frame, the last one is as whole as it will be. */
  if (number != self->last_number) show_if_ready(self, partial_share);
  self->last_number = number;
  /* A bad packet changes nothing, so its status can be ignored. */
  kiln_assembler_push(self->assembler, datagram + NUMBER_SIZE, (size_t)size - NUMBER_SIZE, &number);
  show_if_ready(self, 1.0);
}

int main(int argc, char** argv) {
  require(argc == 3, "usage: udp_client ADDRESS PORT");
  setvbuf(stdout, NULL, _IOLBF, 0);
  signal(SIGINT, interrupt);
  signal(SIGTERM, interrupt);

  /* The host chooses the size, and so how much memory this takes. The limit bounds that. */
  const kiln_context_options limits = {.struct_size = sizeof limits, .max_pixels = 4096 * 2304};
  const kiln_assembler_options assembling = {
      .struct_size = sizeof assembling, .conceal = 1, .follow_size = 1};
  client self = {.stream = stream_of_size(1920, 1080)};
  check(kiln_context_create(&limits, &self.context));
  check(kiln_assembler_create(self.context, &self.stream, &assembling, &self.assembler));

  struct pollfd udp = {.fd = open_socket(parse_address(argv[1], argv[2])), .events = POLLIN};
  while (!is_interrupted) {
    if (poll(&udp, 1, SILENCE_MILLISECONDS) > 0) {
      receive_datagram(&self, udp.fd);
    } else {
      show_if_ready(&self, partial_share);
    }
  }

  close(udp.fd);
  kiln_decoder_destroy(self.decoder);
  kiln_assembler_destroy(self.assembler);
  kiln_context_destroy(self.context);
  return 0;
}
