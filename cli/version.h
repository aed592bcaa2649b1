// The program's release. The Debian package takes its number from here.
#pragma once

#define TOPPLE_VERSION "0.1.0"
