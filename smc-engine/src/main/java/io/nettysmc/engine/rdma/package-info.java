/**
 * The RDMA fabric, after SMC-R. A <b>link</b> is one queue pair between two loops. A <b>link group</b> is one or two
 * links and the registered buffers that up to 255 connections share. The <b>first contact</b> between two loops creates
 * a group, and <b>later contacts</b> join it. <b>CLC</b> messages agree on that over TCP, and <b>LLC</b> messages
 * manage the group over its links.
 *
 * <p>CLC is Proposal, Accept and Confirm, or a Decline in place of any. On first contact CONFIRM LINK follows on the
 * new queue pair. The server sends the first CDC, and the client nothing before it, so the server can withdraw an
 * Accept safely. An end announces each ring on each link with CONFIRM RKEY, and withdraws it with DELETE RKEY. CLC
 * always names the group's first link, and carries the key for that one. Once it is gone, an Accept or Confirm waits
 * for the reply to CONFIRM RKEY. An end that cannot register a ring on a second link deletes that link.
 *
 * <p>A <b>failover</b> is no change of path, and the rings stay as they are. When the link in use fails, each end:
 *
 * <ol>
 *   <li>Stops its queue pair, and takes all that it received.
 *   <li>Sends DELETE LINK on the other link, with the number of messages that it received. Requests that cross need no
 *       reply.
 *   <li>Waits for the peer's DELETE LINK. Then no old write can land any more, and it knows exactly which CDCs arrived.
 *   <li>Sends for each connection a CDC with the failover flag and the number of the last that arrived. A peer that has
 *       not seen that number resets the connection.
 *   <li>Writes again, from the sndbuf, all that followed that CDC.
 * </ol>
 */
@NullMarked
package io.nettysmc.engine.rdma;

import org.jspecify.annotations.NullMarked;
