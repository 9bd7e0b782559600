/** Reply codes. Sections are those of RFC 3977 unless another RFC is named. */
export const CODE = {
  capabilitiesFollow: 101, // §5.2
  readyToPost: 200, // §5.1
  readyToRead: 201, // §5.1
  closing: 205, // §5.4
  compressionActive: 206, // RFC 8054 §2.2
  groupSelected: 211, // §6.1.1
  listFollows: 215, // §7.6.1
  headFollows: 221, // §6.2.2
  bodyFollows: 222, // §6.2.3
  articleExists: 223, // §6.2.4
  overviewFollows: 224, // §8.3
  loginAccepted: 281, // RFC 4643 §2.3
  featureEnabled: 290, // XFEATURE, which no RFC describes
  passwordRequired: 381, // RFC 4643 §2.3
  serviceDiscontinued: 400, // §3.2.1
  internalFault: 403, // §3.2.1
  noSuchGroup: 411, // §6.1.1
  noGroupSelected: 412, // §8.3
  noCurrentArticle: 420, // §8.3; RFC 2980 §2.8 has it for an empty range
  noSuchNumber: 423, // §6.2.3, §8.3
  noSuchMessageId: 430, // §6.2.3
  articleRemoved: 451, // in no RFC: providers' answer for an article that was taken down
  loginRequired: 480, // §3.2.1
  loginFailed: 481, // RFC 4643 §2.3
  loginOutOfTurn: 482, // RFC 4643 §2.3; providers use it for a spent quota
  encryptionRequired: 483, // §3.2.1
  unknownCommand: 500, // §3.2.1
  notPermitted: 502, // §3.2.1
  notAvailable: 503, // §3.2.1
} as const;
