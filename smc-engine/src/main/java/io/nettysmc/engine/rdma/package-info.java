/**
 * The RDMA fabric, after SMC-R. A <b>link</b> is one queue pair between two loops. A <b>link group</b> is one or two
 * links and the registered buffers that up to 255 connections share. The <b>first contact</b> between two loops creates
 * a group, and <b>later contacts</b> join it. <b>CLC</b> messages agree on that over TCP, and <b>LLC</b> messages
 * manage the group over its links.
 */
@NullMarked
package io.nettysmc.engine.rdma;

import org.jspecify.annotations.NullMarked;
