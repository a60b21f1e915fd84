// graphmill has no servers. These are here so that bindings link, and they report TF_UNIMPLEMENTED.
#pragma once

#include "tensorflow/c/tf_session.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_Server TF_Server;

TF_Server* TF_NewServer(const void* proto, size_t proto_len, TF_Status* status);
void TF_ServerStart(TF_Server* server, TF_Status* status);
void TF_ServerStop(TF_Server* server, TF_Status* status);
void TF_ServerJoin(TF_Server* server, TF_Status* status);
const char* TF_ServerTarget(TF_Server* server);
void TF_DeleteServer(TF_Server* server);
void TF_Reset(const TF_SessionOptions* options, const char** containers, int ncontainers, TF_Status* status);

#ifdef __cplusplus
}
#endif
